import { readFile, stat } from 'node:fs/promises';
import { isCollection, isMap, isNode, LineCounter, parseDocument, type Document } from 'yaml';
import { UsageError } from '../usage-error.ts';
import { describeMistake, Mistakes, type Path } from './mistakes.ts';

const MAX_FILE_BYTES = 256 * 1024;

/** What comes along with pasted text. The parser's own message for each of these points elsewhere. */
const PASTED = [
  [/^\s*```/, 'This is a Markdown fence. Delete the line'],
  [/^\s*\/\//, 'A comment starts with #, even in JSON'],
  [
    /^( *|[^#]*[:,{[-] *)[\u00A0\u202F]/,
    'There is a no-break space in this line. Type an ordinary space instead',
  ],
] as const;

/** Only for a file that is refused anyway, since inside a text any of these may be meant. */
function refusal(file: string, text: string, message: string): UsageError {
  const lines = text.split('\n');
  const causes = PASTED.flatMap(([sign, cause]) => {
    const index = lines.findIndex((line) => sign.test(line));
    return index < 0 ? [] : [`${file}:${index + 1}: ${cause}`];
  });
  return new UsageError([...causes, message].join('\n'));
}

async function readText(file: string): Promise<string> {
  try {
    const facts = await stat(file);
    if (facts.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES / 1024} kB`);
    // The parser does not end a line at a bare CR, so a first comment would swallow the whole file.
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file)).replace(/\r\n?/g, '\n');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const isNotText = code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    const cause = code === 'ENOENT' ? 'there is no such file' : isNotText ? 'save it as UTF-8' : message;
    throw new UsageError(`Cannot read ${file}: ${cause}`);
  }
}

/** Where a key is written, or failing that the nearest one above it. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => String(key) === String(path.at(-1)))?.key
    : isCollection(parent) && parent.get(path.at(-1), true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

/** Reads a YAML or JSON file and hands its value to `interpret`, whose mistakes are reported by line and key. */
export async function readYamlFile<Value>(
  file: string,
  interpret: (value: unknown, lineOf: (path: Path) => number) => Value,
): Promise<Value> {
  const lines = new LineCounter();
  const text = await readText(file);
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false });
  const [fault] = document.errors;
  if (fault) throw refusal(file, text, `${file}:${lines.linePos(fault.pos[0]).line}: ${fault.message}`);

  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    throw new UsageError(`${file}: ${(error as Error).message}`);
  }
  const lineOf = (path: Path): number => lines.linePos(offsetOf(document, path)).line;
  try {
    return interpret(value, lineOf);
  } catch (error) {
    if (!(error instanceof Mistakes)) throw error;
    const located = error.mistakes.map(
      (mistake) => `${file}:${lineOf(mistake.path)}: ${describeMistake(mistake)}`,
    );
    throw refusal(file, text, located.slice(0, 20).join('\n'));
  }
}

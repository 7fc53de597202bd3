import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DecodeStream } from 'encoding-sniffer';

const MAX_LINE_LENGTH = 1_000_000;

/** A file's lines, a few thousand at a time: a promise for each line would cost more than parsing it. */
export async function* linesOf(file: string): AsyncGenerator<string[]> {
  const stored = createReadStream(file, { highWaterMark: 256 * 1024 });
  // An error reaches the loop below, through the last stream.
  const bytes = file.endsWith('.gz')
    ? pipeline(stored, createGunzip({ chunkSize: 256 * 1024 }), () => undefined)
    : stored;
  // UTF-8, unless a byte order mark says otherwise, as in a spreadsheet's "Unicode text".
  const decoder = new DecodeStream({ transportLayerEncodingLabel: 'utf-8' });
  let rest = '';
  for await (const chunk of pipeline(bytes, decoder, () => undefined)) {
    const text = rest + (chunk as string);
    if (text.includes('\0')) throw new Error('it is not UTF-8 text. Save it as CSV UTF-8');
    // A CR at the very end may be half of a CRLF.
    const lines = text.split(/\r\n|\n|\r(?!$)/);
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE_LENGTH) throw new Error('it has a line of over a million characters');
    if (lines.length > 0) yield lines;
  }
  if (rest) yield [rest.trimEnd()];
}

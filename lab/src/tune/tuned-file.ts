import { existsSync } from 'node:fs';
import { access, constants, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Document, isCollection, visit } from 'yaml';
import { UsageError } from '../usage-error.ts';
import { patchOf, type Candidate } from './candidate.ts';
import type { Request } from './request.ts';

export function tunedFileFor(file: string): string {
  const { dir, name } = path.parse(file);
  return path.join(dir, `${name}.tuned.yaml`);
}

/** Asked before the sweep, so that minutes of measuring do not end in a refusal. */
export async function ensureWritable(out: string, input: string, mayReplace: boolean): Promise<void> {
  if (path.resolve(out) === path.resolve(input))
    throw new UsageError(`${out} is the input. Choose another --out`);
  if (existsSync(out) && (await stat(out)).isDirectory())
    throw new UsageError(`${out} is a folder. Give --out a file`);
  if (existsSync(out) && !mayReplace)
    throw new UsageError(`${out} exists. Choose another --out, or replace it with --force`);
  await access(existsSync(out) ? out : path.dirname(out), constants.W_OK).catch(() => {
    throw new UsageError(`Cannot write ${out}: its folder is missing, or it is read-only`);
  });
}

export function tunedText(request: Request, chosen: Candidate): string {
  const document = new Document(patchOf(request, chosen), { aliasDuplicateObjects: false });
  document.commentBefore =
    " Written by bcps tune. Durations are milliseconds. It measured screening's timeout, attempts and bulkhead.\n" +
    ' The rest is the safe preset, in proportion to the pool and the budget.';
  visit(document, {
    Map(_, node, above) {
      node.flow = above.length > 1 && !node.items.some(({ value }) => isCollection(value));
    },
    Seq(_, node) {
      node.flow = true;
    },
  });
  return document.toString({ lineWidth: 110 });
}

export async function writeTuned(out: string, text: string, mayReplace: boolean): Promise<void> {
  await writeFile(out, text, { flag: mayReplace ? 'w' : 'wx' }).catch((error: unknown) => {
    throw new UsageError(`Cannot write ${out}: ${(error as Error).message}. It would have said:\n\n${text}`);
  });
}

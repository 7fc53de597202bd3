import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../usage-error.ts';
import { codeOf, messageOf } from './errors.ts';

export async function hasContents(directory: string): Promise<boolean> {
  try {
    return (await readdir(directory)).length > 0;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
}

/** The major version of Postgres that wrote a cluster, or undefined if there is none yet. */
export async function storedVersion(cluster: string): Promise<number | undefined> {
  if (!(await hasContents(cluster))) return undefined;
  const file = path.join(cluster, 'PG_VERSION');
  const major = existsSync(file) ? Number.parseInt(await readFile(file, 'utf8')) : NaN;
  if (Number.isNaN(major)) {
    throw new UsageError(
      `${cluster} is not a Postgres cluster. Move it away, or use another data directory.`,
    );
  }
  return major;
}

/**
 * Builds a directory under another name and renames it when it is complete. An interrupted first start
 * then leaves only a draft, which has never held anyone's data and is safe to throw away.
 */
export async function createWhole(directory: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${directory}.draft`;
  await removeDirectory(draft);
  await mkdir(draft, { mode: 0o700 });
  await fill(draft);
  await rename(draft, directory);
}

export function removeDirectory(directory: string): Promise<void> {
  // Windows holds on to files for a moment after the process that used them has ended.
  return rm(directory, { recursive: true, force: true, maxRetries: 5 });
}

/** Turns the file system's refusal into advice. Any other error is returned as it is. */
export function explainRefusal(error: unknown, dataDir: string): unknown {
  const refusals: unknown[] = ['EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'EEXIST', 'ENOSPC'];
  if (!refusals.includes(codeOf(error))) return error;
  return new UsageError(`Cannot keep data in ${dataDir} (${messageOf(error)}). Use another data directory.`);
}

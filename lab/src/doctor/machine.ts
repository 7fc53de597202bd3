// This file imports none of the bank, so that it still loads on a Node that is too old for that.
import { execFile } from 'node:child_process';
import { constants, existsSync } from 'node:fs';
import { access, stat, statfs } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../postgres/errors.ts';
import { note, ok, problem, type Finding } from './diagnosis.ts';

const OLDEST_NODE = '20.19';
const MIN_MEMORY_BYTES = 2e9;
const MIN_DISK_BYTES = 0.3e9;

const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;

export function checkNode(version: string): Finding {
  return version.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0
    ? ok(version)
    : problem(`${version} is too old`, `Install Node ${OLDEST_NODE} or later from https://nodejs.org.`);
}

/** In a container, the limit is what counts, and not what the host has. */
export const memoryBytes = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

export function checkMemory(bytes: number): Finding {
  if (bytes >= MIN_MEMORY_BYTES) return ok(gigabytes(bytes));
  return problem(
    `${gigabytes(bytes)} is too little for two banks`,
    `Use a machine, or give this one, at least ${gigabytes(MIN_MEMORY_BYTES)}.`,
  );
}

/** It only looks. A directory that does not exist yet is judged by the nearest one above it that does. */
export async function checkDataDirectory(directory: string): Promise<Finding> {
  const wanted = resolve(directory);
  let nearest = wanted;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  const advice = 'Work in a folder that you can write to, or choose another with --data.';
  try {
    if (!(await stat(nearest)).isDirectory()) return problem(`${nearest} is a file, not a directory`, advice);
    await access(nearest, constants.W_OK | constants.X_OK);
    const { bavail, bsize } = await statfs(nearest);
    const detail = `${wanted}, with ${gigabytes(bavail * bsize)} free`;
    if (bavail * bsize >= MIN_DISK_BYTES) return ok(detail);
    return problem(detail, `Free at least ${gigabytes(MIN_DISK_BYTES)}, or choose another disk with --data.`);
  } catch (error) {
    return problem(`Cannot write to ${wanted}: ${messageOf(error)}`, advice);
  }
}

/** It asks the client only, so it neither needs nor wakes the engine. */
export async function checkDocker(): Promise<Finding> {
  try {
    const { stdout } = await promisify(execFile)('docker', ['compose', 'version', '--short'], {
      timeout: 10_000,
    });
    return ok(`Compose ${stdout.trim()} is installed`);
  } catch {
    return note('Compose is not installed', 'Optional: it is only another way to start the bank.');
  }
}

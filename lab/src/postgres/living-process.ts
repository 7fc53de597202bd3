import { readFile } from 'node:fs/promises';
import { codeOf } from './errors.ts';

/** The process id with which the file begins, if there is such a file and such a process. */
export async function livingProcess(pidFile: string): Promise<number | undefined> {
  const pid = Number.parseInt(await readFile(pidFile, 'utf8').catch(() => ''));
  if (!(pid > 0)) return undefined;
  try {
    process.kill(pid, 0);
    return pid;
  } catch (error) {
    return codeOf(error) === 'EPERM' ? pid : undefined;
  }
}

import { mkdir, mkdtemp, open, rmdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../postgres/errors.ts';
import { UsageError } from '../usage-error.ts';
import { junitOf } from './junit.ts';
import { pageOf } from './page.ts';
import type { RunRecord } from './run-record.ts';

const REPORTS: Readonly<Record<string, (record: RunRecord) => string>> = {
  'results.json': (record) => `${JSON.stringify(record)}\n`,
  'junit.xml': junitOf,
  'report.html': pageOf,
};

async function proveReplaceable(file: string): Promise<void> {
  try {
    await (await open(file, 'r+')).close();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/**
 * Makes the directory and proves that it can take the reports, so that a long run is not lost at its end.
 * Resolves to the function that writes them, and gives their paths.
 */
export async function openReportDirectory(
  directory: string,
): Promise<(record: RunRecord) => Promise<string[]>> {
  try {
    await mkdir(directory, { recursive: true });
    await rmdir(await mkdtemp(join(directory, '.bcps-')));
    for (const name of Object.keys(REPORTS)) await proveReplaceable(join(directory, name));
  } catch (error) {
    throw new UsageError(`--out: cannot write reports in ${JSON.stringify(directory)}: ${messageOf(error)}`);
  }
  return async (record) => {
    const written: string[] = [];
    for (const [name, render] of Object.entries(REPORTS)) {
      const file = join(directory, name);
      await writeFile(file, render(record));
      written.push(file);
    }
    return written;
  };
}

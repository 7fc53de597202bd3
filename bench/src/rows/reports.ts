import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { MAX_ARRIVALS } from '../../../lab/src/lessons/schema.ts';
import { projectFile } from '../../../lab/src/paths.ts';
import { openReportDirectory } from '../../../lab/src/reports/directory.ts';
import type { RunRecord } from '../../../lab/src/reports/run-record.ts';
import { alternate, spread, timeMs, type Figure } from '../figures.ts';
import type { Rig } from '../rig.ts';

/** The same run, with each arm's calls repeated up to the most that a lesson may make. */
function enlarged(record: RunRecord): RunRecord {
  const repeated = <Call>(calls: readonly Call[]): Call[] =>
    Array.from({ length: MAX_ARRIVALS }, (_, index) => calls[index % calls.length] ?? []).flat() as Call[];
  const lessons = record.lessons.map((lesson) => ({
    ...lesson,
    arms: lesson.arms.map((arm) => ({ ...arm, calls: repeated(arm.calls) })),
  }));
  return { ...record, lessons };
}

/** How long `--out` takes to write its three files. */
export async function reports(rig: Rig): Promise<Figure[]> {
  const folder = await rig.folder();
  const command = [projectFile('dist/bcps.js'), 'run', 'double-charge', '--driver=builtin', '--out', folder];
  await promisify(execFile)(process.execPath, command);
  const record = JSON.parse(await readFile(join(folder, 'results.json'), 'utf8')) as RunRecord;
  const [write, largest] = [await openReportDirectory(folder), enlarged(record)];

  const { small, large } = await alternate(3, {
    small: () => timeMs(() => write(record)),
    large: () => timeMs(() => write(largest)),
  });
  const measure = 'Reports of one lesson, and of one with 20,000 calls an arm';
  return [{ measure, value: `${spread(small, ' ms')}, ${spread(large, ' ms')}` }];
}

import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { projectFile } from '../../../lab/src/paths.ts';
import { sum } from '../../../lab/src/statistics.ts';
import { alternate, median, spread, timeMs, type Figure } from '../figures.ts';
import { Client, openLoop, payments } from '../load.ts';
import type { Rig } from '../rig.ts';

const OWN_POSTGRES = { DATABASE_URL: '', BCPS_POSTGRES: 'local' };

/** Of a process and all its descendants. PSS shares out the pages that they have in common. Linux only. */
async function pssMbOf(pid: number): Promise<number> {
  const read = (file: string): Promise<string> => readFile(`/proc/${file}`, 'utf8').catch(() => '');
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const parents = await Promise.all(
    pids.map(async (each) => /^PPid:\s+(\d+)/m.exec(await read(`${each}/status`))?.[1]),
  );
  const family = [String(pid)];
  for (const member of family) family.push(...pids.filter((_, index) => parents[index] === member));
  const kilobytes = await Promise.all(
    family.map(async (each) => Number(/^Pss:\s+(\d+)/m.exec(await read(`${each}/smaps_rollup`))?.[1] ?? 0)),
  );
  return (sum(kilobytes) * 1_024) / 1e6;
}

/** What a laptop notices: how long the bank takes to start, and how much memory it keeps. */
export async function footprint(rig: Rig): Promise<Figure[]> {
  const startSeconds = async (dataDir: string): Promise<number> => {
    const startMs = performance.now();
    const bank = await rig.up(dataDir, OWN_POSTGRES);
    const tookMs = performance.now() - startMs;
    await bank.stop();
    return tookMs / 1_000;
  };
  const kept = await rig.folder();
  await startSeconds(kept);
  const start = await alternate(3, {
    first: async () => startSeconds(await rig.folder()),
    again: () => startSeconds(kept),
  });
  const { help } = await alternate(5, {
    help: () => timeMs(() => promisify(execFile)(process.execPath, [projectFile('dist/bcps.js'), '--help'])),
  });

  const bank = await rig.up(kept, OWN_POSTGRES);
  const gateway = new Client(bank.urls[0] ?? '');
  await openLoop(payments(gateway, ['card_ana', 'card_luis']), 5, 20_000);
  const pssMb = await pssMbOf(bank.pid);
  await gateway.close();
  return [
    {
      measure: '`bcps up` to ready, first start',
      value: spread(start.first, ' s'),
      target: 'under 3 s',
      isMet: median(start.first) < 3,
    },
    {
      measure: '… on existing data',
      value: spread(start.again, ' s'),
      target: 'under 3 s',
      isMet: median(start.again) < 3,
    },
    { measure: '`bcps --help`', value: spread(help, ' ms') },
    {
      measure: 'Memory of one bank, lab and Postgres at 5 payments a second',
      value: spread([pssMb], ' MB'),
      target: 'under 600 MB',
      isMet: pssMb < 600,
    },
  ];
}

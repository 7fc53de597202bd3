// pnpm bench [GROUP…] prints the rows of docs/performance.md. Run it on a quiet machine.
import { availableParallelism, cpus } from 'node:os';
import { startPostgres } from '../../lab/src/postgres/index.ts';
import type { Figure } from './figures.ts';
import { Rig } from './rig.ts';
import { defences } from './rows/defences.ts';
import { footprint } from './rows/footprint.ts';
import { overload } from './rows/overload.ts';
import { reports } from './rows/reports.ts';
import { speed } from './rows/speed.ts';
import { volume } from './rows/volume.ts';
import { watching } from './rows/watching.ts';

const GROUPS: Record<string, (rig: Rig) => Promise<Figure[]>> = {
  speed,
  defences,
  overload,
  volume,
  watching,
  footprint,
  reports,
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(GROUPS, name));
if (unknown) {
  console.error(`There is no group ${unknown}. There are: ${Object.keys(GROUPS).join(', ')}`);
  process.exit(2);
}

const postgres = await startPostgres({ source: 'local' });
const rig = new Rig(postgres);
console.log(
  `Node ${process.version}, ${postgres.description}, ${availableParallelism()} cores of ${cpus()[0]?.model ?? '?'}\n`,
);
console.log('| Measure | Result | Target |\n| --- | --- | --- |');
try {
  for (const [name, group] of Object.entries(GROUPS)) {
    if (asked.length > 0 && !asked.includes(name)) continue;
    for (const { measure, value, target = '', isMet } of await group(rig)) {
      console.log(`| ${measure} | ${value} | ${target}${isMet === false ? ' (**missed**)' : ''} |`);
      if (isMet === false) process.exitCode = 1;
    }
    await rig.clear();
  }
} finally {
  await rig.clear();
  await postgres.stop();
}

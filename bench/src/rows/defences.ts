import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { projectFile } from '../../../lab/src/paths.ts';
import { median, ratios, spread, type Figure } from '../figures.ts';
import type { Rig } from '../rig.ts';

/** One call through retry, bulkhead, breaker and timeout, against cockatiel's same stack. */
export async function defences(rig: Rig): Promise<Figure[]> {
  // Compiled as users get it. tsx names every closure as it is made, which would be most of the cost.
  const outfile = join(await rig.folder(), 'call-cost.mjs');
  const js = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";
  const entryPoints = [projectFile('bench/src/baseline/call-cost.ts')];
  await build({ entryPoints, outfile, bundle: true, format: 'esm', platform: 'node', banner: { js } });

  const { stdout } = await promisify(execFile)(process.execPath, [outfile]);
  const { ours, cockatiel, tuned } = JSON.parse(stdout) as Record<'ours' | 'cockatiel' | 'tuned', number[]>;
  const shares = ratios(ours, cockatiel);
  return [
    { measure: 'One call through four defences: ours', value: spread(ours, ' µs') },
    { measure: "… cockatiel's", value: spread(cockatiel, ' µs') },
    {
      measure: "… ours over cockatiel's",
      value: spread(shares, '×'),
      target: 'at most 0.5×',
      isMet: median(shares) <= 0.5,
    },
    { measure: "… over cockatiel's with `abortOnReturn: false`", value: spread(ratios(ours, tuned), '×') },
  ];
}

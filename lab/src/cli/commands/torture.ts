import type { Command } from 'commander';
import { wholeNumber } from '../arguments.ts';
import { exitWith } from '../exit-status.ts';
import type { TortureOptions } from '../torture.ts';

export function addTorture(program: Command): void {
  program
    .command('torture')
    .description('crash a replicated bank of its own under load, then audit it')
    .argument('[assignments...]', 'settings to change, such as reversals=false')
    .option('--seed <n>', 'decides the traffic and the faults (default: 1)', wholeNumber(0, 2 ** 32 - 1))
    .option('--duration <time>', 'keep up the load this long, from 1s to 10min (default: 20s)')
    .option('--payments <n>', 'keep up the load for this many payments', wholeNumber(1, 500_000))
    .option('--terminals <n>', 'how many pay at once (default: 48, or 8 on PGlite)', wholeNumber(2, 256))
    .option('--settings <file>', 'settings to change (YAML or JSON)')
    .option('--json', 'print only JSON')
    .action(async (assignments: string[], options: TortureOptions) =>
      exitWith(await (await import('../torture.ts')).runTorture(assignments, options)),
    );
}

import type { Command } from 'commander';
import { wholeNumber } from '../arguments.ts';
import { exitWith } from '../exit-status.ts';
import type { TuneOptions } from '../tune.ts';

export function addTune(program: Command): void {
  program
    .command('tune')
    .description('measure the safe timeout, attempts and bulkhead for your own numbers')
    .argument('<file>', 'your rate, slots, budget and latency (YAML or JSON)')
    .option('--out <file>', 'where to write the settings (default: NAME.tuned.yaml, beside the file)')
    .option('--force', 'replace that file if it exists')
    .option('--plan', 'show what was read and what would be tried, and run nothing')
    .option('--banks <n>', 'trials side by side', wholeNumber(1, 8), 4)
    .option('--seed <n>', 'decides arrivals and latencies', wholeNumber(0, 2 ** 32 - 2), 1)
    .option('--json', 'print only JSON')
    .action(async (file: string, options: TuneOptions) =>
      exitWith(await (await import('../tune.ts')).tune(file, options)),
    );
}

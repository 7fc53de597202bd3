import type { Command } from 'commander';
import { wholeNumber } from '../arguments.ts';
import { exitWith } from '../exit-status.ts';
import type { UpOptions } from '../up.ts';

export function addUp(program: Command): void {
  program
    .command('up')
    .description('start Postgres, the bank and the lab, until interrupted')
    .option(
      '--port <port>',
      "the lab's port; the services take the next ones; 0 picks free ones",
      wholeNumber(0, 65_535),
      4700,
    )
    .option('--data <dir>', 'where the data is kept', '.bcps')
    .option('--replicas <n>', 'processes of each service', wholeNumber(1, 4), 1)
    .option('--twin', 'start a second bank beside the first')
    .option('--settings <file>', 'start with these settings (YAML or JSON)')
    .option('--share', 'let other machines open the console, with a link to control it and one to watch')
    .option('--json', 'print one line of JSON once everything is ready')
    .action(async (options: UpOptions) => exitWith(await (await import('../up.ts')).up(options)));
}

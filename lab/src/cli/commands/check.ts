import type { Command } from 'commander';
import type { CheckOptions } from '../check.ts';
import { exitWith } from '../exit-status.ts';

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('find the mistakes in a settings file or a lesson, without running anything')
    .argument('<file>', 'YAML or JSON')
    .option('--rate <n>', "payments a second (default: sizedFor.rate, or the lesson's traffic)")
    .option('--strict', 'let warnings fail the check too')
    .option('--json', 'print only JSON')
    .action(async (file: string, options: CheckOptions) =>
      exitWith(await (await import('../check.ts')).check(file, options)),
    );
}

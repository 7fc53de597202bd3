import type { Command } from 'commander';
import type { DoctorOptions } from '../../doctor/doctor.ts';
import { wholeNumber } from '../arguments.ts';
import { exitWith } from '../exit-status.ts';

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('say whether this machine is ready for a workshop, and what to do if not')
    .option(
      '--port <port>',
      'the first of the nine ports that the workshop will use',
      wholeNumber(0, 65_535),
      4700,
    )
    .option('--data <dir>', 'where its data will be kept; nothing there is changed', '.bcps')
    .option('--json', 'print only JSON')
    .action(async (options: DoctorOptions) =>
      exitWith(await (await import('../../doctor/doctor.ts')).doctor(options)),
    );
}

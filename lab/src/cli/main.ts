#!/usr/bin/env node
// Each command's code is loaded when it runs, so that `--help` and the small commands start at once.
import { Command, CommanderError, Option } from 'commander';
import { UsageError } from '../usage-error.ts';
import { productVersion } from '../version.ts';
import { wholeNumber } from './arguments.ts';
import { addCheck } from './commands/check.ts';
import { addDoctor } from './commands/doctor.ts';
import { addProbe } from './commands/probe.ts';
import { addTorture } from './commands/torture.ts';
import { addTune } from './commands/tune.ts';
import { addUp } from './commands/up.ts';
import type { ControlOptions } from './control.ts';
import { EXIT_STATUS, exitWith } from './exit-status.ts';
import type { RunOptions } from './run.ts';

const program = new Command('bcps')
  .description('A bank of four real services, for learning how services survive a slow dependency.')
  .version(productVersion())
  .addHelpText('after', '\nExit status: 0 held, 1 did not hold, 2 wrong call or file, 3 invalid run.')
  .exitOverride();

const lessonCommand = (name: string): Command =>
  program
    .command(name)
    .addOption(
      new Option('--driver <driver>', 'what sends the traffic (default: k6 if installed)').choices([
        'k6',
        'builtin',
      ]),
    )
    .option('--lab <url>', 'use the running banks of this lab, instead of starting some')
    .option('--seed <n>', 'decides arrivals, latencies and faults', wholeNumber(0, 2 ** 32 - 1), 1)
    .option('--out <dir>', 'write results.json, junit.xml and report.html there')
    .option('--json', 'print only JSON');

const controlCommand = (name: string, parent = program): Command =>
  parent
    .command(name)
    .option('--lab <url>', 'the running lab', 'http://127.0.0.1:4700')
    .option('--bank <name>', 'which of its banks', 'main')
    .option('--json', 'print only JSON');

lessonCommand('demo')
  .description('show the cascade and the orphaned hold, broken and fixed')
  .action(async (options: RunOptions) =>
    exitWith(await (await import('./run.ts')).run(['cascade', 'orphaned-hold'], options)),
  );

addUp(program);

lessonCommand('run')
  .description('run lessons, ours or your own, and compare their arms')
  .argument('[lessons...]', 'ids or files')
  .option('--all', 'run every lesson')
  .action(async (names: string[], options: RunOptions) =>
    exitWith(await (await import('./run.ts')).run(names, options)),
  );

controlCommand('set')
  .description('change the settings of a running bank')
  .argument('<assignments...>', 'such as preset=naive faults.antifraude.latency=slow')
  .action(async (assignments: string[], options: ControlOptions) =>
    exitWith(await (await import('./control.ts')).set(assignments, options)),
  );

controlCommand('reset')
  .description('clear faults, traffic and queued work, and restore the safe preset')
  .action(async (options: ControlOptions) => exitWith(await (await import('./control.ts')).reset(options)));

controlCommand('audit')
  .description('check every cent of a running bank')
  .action(async (options: ControlOptions) => exitWith(await (await import('./control.ts')).audit(options)));

const transfers = program
  .command('transfers')
  .description('list, retry or reject the transfers that are waiting');
controlCommand('list', transfers)
  .description('list them, oldest first')
  .addOption(
    new Option('--status <status>', 'needs-review is the dead letter').choices(['pending', 'needs-review']),
  )
  .action(async (options: ControlOptions) =>
    exitWith(await (await import('./transfers.ts')).listTransfers(options)),
  );
for (const [action, description] of [
  ['retry', 'give one a new round of tries'],
  ['reject', 'reject one and give its money back'],
] as const) {
  controlCommand(action, transfers)
    .description(description)
    .argument('<id>')
    .action(async (id: string, options: ControlOptions) =>
      exitWith(await (await import('./transfers.ts')).reviewTransfer(action, id, options)),
    );
}

for (const add of [addCheck, addTune, addProbe, addTorture, addDoctor]) add(program);

// A reader that has gone, as `head` does, must not end a command before it has tidied up and written its reports.
for (const output of [process.stdout, process.stderr]) {
  output.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  // Commander has printed its own message. Whatever else goes wrong, the run proves nothing.
  if (error instanceof CommanderError) exitWith(error.exitCode === 0 ? 0 : EXIT_STATUS.usage);
  else {
    console.error(`bcps: ${error instanceof Error ? error.message : String(error)}`);
    exitWith(error instanceof UsageError ? EXIT_STATUS.usage : EXIT_STATUS.invalid);
  }
}

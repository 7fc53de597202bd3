import type { Command } from 'commander';
import { exitWith } from '../exit-status.ts';
import type { ProbeOptions } from '../probe.ts';

export function addProbe(program: Command): void {
  program
    .command('probe')
    .description('test your own HTTP endpoint for idempotency and deadline behaviour')
    .argument('<file>', 'a sample request, in YAML or JSON')
    .option(
      '--allow-host <host>',
      'also send to this host, which is not loopback (repeatable)',
      (host: string, earlier: string[] | undefined) => [...(earlier ?? []), host],
    )
    .option('--json', 'print only JSON')
    .action(async (file: string, options: ProbeOptions) =>
      exitWith(await (await import('../probe.ts')).probe(file, options)),
    );
}

import type { Request } from '../../../k6/lib/wire.ts';
import { FINDING_NAMES, FINDINGS, type Audit } from '../bank/audit.ts';
import { formatEuros } from '../formats.ts';
import { LabClient } from '../lab-client.ts';
import { patchFromDotted } from '../settings/dotted.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { colours, print, printJson, table } from './output.ts';

export interface ControlOptions {
  readonly lab: string;
  readonly bank: string;
  readonly json?: boolean;
}

export async function askBank<Answer>(
  { lab, bank }: ControlOptions,
  method: Request['method'],
  path: string,
  body?: unknown,
): Promise<Answer> {
  const client = new LabClient(lab);
  try {
    return await client.ask<Answer>(method, `/api/banks/${encodeURIComponent(bank)}${path}`, body);
  } finally {
    await client.close();
  }
}

export async function set(assignments: readonly string[], options: ControlOptions): Promise<number> {
  const settings = await askBank(options, 'PATCH', '/settings', patchFromDotted(assignments));
  if (options.json) {
    printJson(settings);
    return 0;
  }
  const { missing } = await askBank<{ missing: string[] }>(options, 'GET', '');
  if (missing.length > 0) print(`Not answering, and will get the change on return: ${missing.join(', ')}`);
  print(`Every running service of ${options.bank} has confirmed:`);
  for (const assignment of assignments) {
    const key = assignment.slice(0, assignment.indexOf('=')).trim();
    const value = key
      .split('.')
      .reduce((tree, name) => (tree as Record<string, unknown> | undefined)?.[name], settings);
    if (value !== undefined) print(`  ${key} = ${JSON.stringify(value)}`);
  }
  return 0;
}

export async function reset(options: ControlOptions): Promise<number> {
  const settings = await askBank(options, 'POST', '/reset');
  if (options.json) printJson(settings);
  else
    print(
      `${options.bank} is back to the safe preset, with no faults, traffic or queued work. Its data is as it was.`,
    );
  return 0;
}

function conclusionOf({ isClean, unwitnessedHolds: { count, cents } }: Audit): string {
  if (!isClean) return colours.red('✗ Money is wrong.');
  if (count === 0) return colours.green('✓ Not a cent is wrong.');
  return colours.yellow(
    `? No fault was found, but nobody saw whether ${formatEuros(cents)} of approvals reached a terminal.`,
  );
}

export async function audit(options: ControlOptions): Promise<number> {
  const result = await askBank<Audit>(options, 'GET', '/audit');
  if (options.json) printJson(result);
  else {
    print(
      `Audit of ${options.bank}: ${result.paymentsChecked} payment${result.paymentsChecked === 1 ? '' : 's'}\n`,
    );
    print(
      table(
        FINDING_NAMES.map((name) => [
          FINDINGS[name],
          String(result[name].count),
          formatEuros(result[name].cents),
        ]),
      ),
    );
    print(`\n${conclusionOf(result)}`);
  }
  return result.isClean ? EXIT_STATUS.held : EXIT_STATUS.failed;
}

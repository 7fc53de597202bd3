import { checkFile, type Checked } from '../check/check-file.ts';
import { figure, time } from '../check/finding.ts';
import { checked, under } from '../files/mistakes.ts';
import { percentilesOf } from '../host/latency.ts';
import { Settings } from '../settings/schema.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { colours, paragraph, plain, print, printJson } from './output.ts';

export interface CheckOptions {
  readonly rate?: string;
  readonly strict?: boolean;
  readonly json?: boolean;
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function assumedBy({ arm, rate, settings }: Checked): {
  arm?: string;
  rate: number;
  antifraudeP99Ms: number;
} {
  return {
    ...(arm && { arm }),
    rate,
    antifraudeP99Ms: percentilesOf(settings.faults.antifraude.latency).p99,
  };
}

function report(file: string, result: Checked): void {
  const { arm, findings } = result;
  if (arm) print(`${colours.bold(`Arm ${arm}`)}\n`);
  for (const { line, severity, key, rule, arithmetic, suggestion, lesson } of findings) {
    const label = (severity === 'error' ? colours.red : colours.yellow)(severity);
    print(`${plain(file)}:${line}: ${label}: ${colours.bold(key)} ${colours.dim(`(${rule})`)}`);
    print(`${paragraph(arithmetic)}\n${paragraph(suggestion)}\n  See it happen: bcps run ${lesson}\n`);
  }
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const { rate, antifraudeP99Ms } = assumedBy(result);
  print(`${counted(errors, 'error')} and ${counted(findings.length - errors, 'warning')}.`);
  print(
    arm
      ? `Assumed ${figure(rate)} payments a second, and the faults of the timeline.\n`
      : `Assumed ${figure(rate)} payments a second (sizedFor.rate, or --rate), ` +
          `and a p99 of ${time(antifraudeP99Ms)} for Antifraude (faults.antifraude.latency).`,
  );
}

export async function check(file: string, { rate, strict, json }: CheckOptions): Promise<number> {
  const asked = under(['--rate'], () => checked(Settings.shape.sizedFor.shape.rate.optional(), rate));
  const results = await checkFile(file, asked);
  const findings = results.flatMap(({ arm, findings }) => findings.map((finding) => ({ arm, ...finding })));
  const verdict = findings.some(({ severity }) => strict || severity === 'error') ? 'failed' : 'held';

  if (json) printJson({ file, verdict, assumed: results.map(assumedBy), findings });
  else for (const result of results) report(file, result);
  return EXIT_STATUS[verdict];
}

import { readYamlFile } from '../files/yaml-file.ts';
import { formatEuros, formatMs } from '../formats.ts';
import { patchFromDotted } from '../settings/dotted.ts';
import { applyPatch } from '../settings/patch.ts';
import { duration } from '../settings/quantities.ts';
import type { Settings } from '../settings/schema.ts';
import type { Hazard } from '../torture/hazards.ts';
import { TORTURE_SETTINGS } from '../torture/settings.ts';
import { DEEDS, emptyTally, type Deed, type Tally } from '../torture/tally.ts';
import { torture, type Phase, type TortureResult } from '../torture/torture.ts';
import { TORTURE_FINDINGS, type Findings } from '../torture/verdict.ts';
import { UsageError } from '../usage-error.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { interruption } from './interruption.ts';
import { colours, mention, plain, print, printJson, table } from './output.ts';

export interface TortureOptions {
  readonly seed?: number;
  readonly duration?: string;
  readonly payments?: number;
  readonly terminals?: number;
  readonly settings?: string;
  readonly json?: boolean;
}

const DEFAULT_DURATION_MS = 20_000;
const MAX_TROUBLES_SHOWN = 5;

const counted = (count: number): string => count.toLocaleString('en-GB');

function durationMsOf({ duration: text, payments }: TortureOptions): number {
  if (text === undefined) return payments === undefined ? DEFAULT_DURATION_MS : 0;
  const { data } = duration(1_000, 600_000).safeParse(text);
  if (data === undefined)
    throw new UsageError(`--duration must be from 1s to 10min, such as 30s, not ${JSON.stringify(text)}`);
  return data;
}

async function settingsOf(assignments: readonly string[], options: TortureOptions): Promise<Settings> {
  const fromFile =
    options.settings === undefined
      ? TORTURE_SETTINGS
      : await readYamlFile(options.settings, (value) => applyPatch(TORTURE_SETTINGS, value ?? {}));
  const settings = applyPatch(fromFile, patchFromDotted(assignments));
  return { ...settings, seed: options.seed ?? settings.seed };
}

/** One line, redrawn in place on a terminal, and printed now and then anywhere else. */
function showProgress(tally: Tally): {
  onPhase: (phase: Phase) => void;
  clear: () => void;
  stop: () => void;
} {
  const { stderr } = process;
  const startMs = Date.now();
  let phase: Phase = 'starting';
  const clear = (): void => {
    if (stderr.isTTY) stderr.write('\r\u001b[K');
  };
  const timer = setInterval(
    () => {
      const line =
        `  ${Math.round((Date.now() - startMs) / 1_000)} s, ${phase}: ${counted(tally.payments)} payments, ` +
        `${tally.kills} killed, ${tally.pauses} paused, ${tally.crashes} crashed`;
      clear();
      stderr.write(stderr.isTTY ? line.slice(0, (stderr.columns || 80) - 1) : `${line}\n`);
    },
    stderr.isTTY ? 250 : 5_000,
  );
  return {
    onPhase: (next) => void (phase = next),
    clear,
    stop() {
      clearInterval(timer);
      clear();
    },
  };
}

function conclusionOf({ verdict, invalidBecause }: TortureResult): string {
  if (verdict === 'held') return colours.green('✓ Not a cent is wrong.');
  if (verdict === 'failed') return colours.red('✗ The bank did not keep its promise.');
  const reasons = invalidBecause.map((reason) => `\n  ${reason}`).join('');
  return colours.yellow(`? This run proves nothing.${reasons}`);
}

function reportOf(result: TortureResult): string {
  const { done, found, leftOut } = result;
  const deeds = (Object.keys(DEEDS) as Deed[]).map((deed) => [
    DEEDS[deed],
    deed in leftOut ? 'left out' : counted(done[deed]),
  ]);
  const findings = (Object.keys(found) as (keyof Findings)[]).map((name) => {
    const { count, cents } = found[name];
    const row = [TORTURE_FINDINGS[name], counted(count), count > 0 && cents ? formatEuros(cents) : ''];
    return count > 0 ? row.map(colours.red) : row;
  });
  // One table, so that the two parts line up.
  const rows = table([...deeds, ...findings]).split('\n');
  return [
    `Seed ${result.seed}: ${formatMs(result.loadMs)} of load on ${result.postgres}.`,
    ...Object.entries(leftOut).map(
      ([hazard, why]) => `${DEEDS[hazard as Hazard]}: left out, because ${why}.`,
    ),
    colours.bold('\nWhat was done'),
    ...rows.slice(0, deeds.length),
    colours.bold('\nWhat was found'),
    ...rows.slice(deeds.length),
    `\n${conclusionOf(result)}`,
  ].join('\n');
}

export async function runTorture(assignments: readonly string[], options: TortureOptions): Promise<number> {
  const durationMs = durationMsOf(options);
  const settings = await settingsOf(assignments, options);
  const { payments = 0, terminals } = options;
  const signal = interruption();
  const tally = emptyTally();

  mention('Starting Postgres and two replicas of each service…');
  const { onPhase, clear, stop } = showProgress(tally);
  let troubles = 0;
  const onTrouble = (text: string): void => {
    if (++troubles > MAX_TROUBLES_SHOWN) return;
    clear();
    mention(plain(text));
  };
  try {
    const plan = { settings, payments, durationMs, terminals, tally, signal, onPhase, onTrouble };
    const result = await torture(plan).finally(stop);
    if (options.json) printJson(result);
    else print(reportOf(result));
    return EXIT_STATUS[result.verdict];
  } catch (error) {
    if (signal.aborted) return 130;
    throw error;
  }
}

import type { Judged } from '../../../k6/lib/play.ts';
import type { Audit } from '../bank/audit.ts';
import type { Settings } from '../settings/schema.ts';
import { idleFaults } from './idle-faults.ts';
import { measure, type Call, type Evidence, type Measurement } from './measures.ts';
import type { Sample } from './recorder.ts';
import type { Arm, Lesson } from './schema.ts';

export type Verdict = Judged['verdict'];

export interface ArmResult extends Judged {
  readonly role: Arm['role'];
  readonly label: string;
  readonly measures: Readonly<Record<string, number | null>>;
  readonly audit: Audit;
  readonly settings: Settings;
  /** When each step of the timeline really took effect. */
  readonly changes: readonly { atMs: number; set: object }[];
  readonly samples: readonly Sample[];
  readonly calls: readonly Call[];
}

/** Later than this, an arrival no longer meets the fault and the traffic that the lesson meant it to. */
const MAX_LATE_MS = 1_000;

function expectedOf({ min, max }: Arm['expect'][string]): string {
  if (min === undefined) return `at most ${String(max)}`;
  if (max === undefined) return `at least ${min}`;
  return min === max ? `exactly ${min}` : `${min} to ${max}`;
}

function* doubtsAbout(
  lesson: Lesson,
  arm: Arm,
  evidence: Evidence,
  planned: number,
  measured: Map<string, Measurement>,
): Generator<string> {
  const { calls, recorder, spells, wasDisturbed } = evidence;
  const dropped = planned - calls.filter(({ lateMs }) => lateMs <= MAX_LATE_MS).length;
  if (dropped > 0) yield `${dropped} of ${planned} calls were dropped or sent over ${MAX_LATE_MS} ms late`;
  const idle = [...idleFaults(spells, recorder.hits)];
  yield* idle;
  if (idle.length + recorder.hits.length === 0 && !arm.healthy) yield 'no fault took effect';
  if (wasDisturbed) yield 'somebody else changed the settings during the run';
  for (const { service } of recorder.departed) yield `${service} stopped during the run`;
  for (const name of Object.keys(arm.expect)) {
    const { samples = Infinity } = measured.get(name) ?? {};
    if (samples < lesson.minSamples)
      yield `${name} rests on ${samples} calls, and needs ${lesson.minSamples}`;
  }
}

export const worstOf = (verdicts: readonly Verdict[]): Verdict =>
  (['invalid', 'failed'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'held';

/** Holds an arm's evidence against what it expects. `planned` is the number of calls that should have been made. */
export function judge(
  lesson: Lesson,
  arm: Arm,
  evidence: Evidence,
  planned: number,
): Omit<ArmResult, 'settings' | 'changes'> {
  const measured = measure(lesson, evidence);
  const rounded = (value: number | undefined): number | null =>
    value === undefined ? null : Math.round(value * 1e4) / 1e4;
  const checks = Object.entries(arm.expect).map(([name, expectation]) => {
    const { min = -Infinity, max = Infinity } = expectation;
    const value = measured.get(name)?.value;
    const isMet = value !== undefined && min <= value && value <= max;
    return { measure: name, expected: expectedOf(expectation), actual: rounded(value), isMet };
  });
  const invalidBecause = [...doubtsAbout(lesson, arm, evidence, planned, measured)];
  return {
    name: arm.name,
    role: arm.role,
    label: arm.label ?? arm.name,
    verdict: invalidBecause.length > 0 ? 'invalid' : checks.every(({ isMet }) => isMet) ? 'held' : 'failed',
    invalidBecause,
    checks,
    measures: Object.fromEntries([...measured].map(([name, { value }]) => [name, rounded(value)])),
    audit: evidence.audit,
    samples: evidence.recorder.samples,
    calls: evidence.calls,
  };
}

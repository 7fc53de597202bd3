import { setTimeout as sleep } from 'node:timers/promises';
import type { Plan } from '../../../k6/lib/play.ts';
import type { LabClient } from '../lab-client.ts';
import type { Progress } from './arm-run.ts';
import type { Driver } from './drivers.ts';
import { worstOf, type ArmResult, type Verdict } from './judge.ts';
import type { Arm, Lesson } from './schema.ts';

export interface LessonResult extends Pick<Lesson, 'id' | 'title' | 'question' | 'why' | 'cost'> {
  readonly verdict: Verdict;
  readonly durationMs: number;
  /** The rows of the comparison. */
  readonly rows: readonly { measure: string; label: string }[];
  /** An arm that could not be run to its end is missing here, and has its reason in `errors`. */
  readonly arms: readonly ArmResult[];
  readonly errors: readonly string[];
}

export interface Stage {
  readonly lab: LabClient;
  /** Each arm takes the next bank that is free. */
  readonly banks: readonly string[];
  readonly driver: Driver;
  readonly seed: number;
  readonly signal: AbortSignal;
  readonly onProgress?: (arm: Arm, progress: Progress) => void;
}

const POLL_EVERY_MS = 500;

export async function runArm(
  { lab, driver, seed, signal, onProgress }: Stage,
  bank: string,
  lesson: Lesson,
  arm: Arm,
): Promise<ArmResult> {
  const plan = await lab.ask<Plan>('POST', `/api/banks/${encodeURIComponent(bank)}/runs`, {
    lesson,
    arm: arm.name,
    seed,
  });
  const run = `/api/runs/${plan.id}`;
  const stopped = new AbortController();
  const stop = (): void => stopped.abort();
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    const driving = driver.drive(lab.url, plan, stopped.signal).then(() => true);
    driving.catch(() => undefined); // The race reports it, after any poll that is under way.
    for (let isOver = false; ; isOver = await Promise.race([driving, sleep(POLL_EVERY_MS, false)])) {
      const progress = await lab.ask<Progress>('GET', run);
      onProgress?.(arm, progress);
      if (!isOver) continue;
      if (!progress.result) throw new Error(`The run ended while it was ${progress.phase}`);
      return progress.result;
    }
  } finally {
    stop();
    signal.removeEventListener('abort', stop);
    await lab.ask('DELETE', run).catch(() => undefined);
  }
}

export function rowsOf({ show, arms }: Lesson): LessonResult['rows'] {
  const expected = [...new Set(arms.flatMap((arm) => Object.keys(arm.expect)))];
  const entries = show ? Object.entries(show) : expected.map((name): [string, string] => [name, name]);
  return entries.map(([measure, label]) => ({ measure, label }));
}

/** Runs a lesson's arms side by side, as far as there are banks for them. */
export async function runLesson(stage: Stage, lesson: Lesson): Promise<LessonResult> {
  const startMs = Date.now();
  const waiting = [...lesson.arms];
  const results = new Map<Arm, ArmResult>();
  const errors: string[] = [];
  await Promise.all(
    stage.banks.map(async (bank) => {
      for (let arm = waiting.shift(); arm && !stage.signal.aborted; arm = waiting.shift()) {
        try {
          results.set(arm, await runArm(stage, bank, lesson, arm));
        } catch (error) {
          errors.push(`${arm.name}: ${(error as Error).message}`);
        }
      }
    }),
  );
  const arms = lesson.arms.flatMap((arm) => results.get(arm) ?? []);
  const verdict = arms.length < lesson.arms.length ? 'invalid' : worstOf(arms.map((arm) => arm.verdict));
  const { id, title, question, why, cost } = lesson;
  return {
    id,
    verdict,
    title,
    question,
    why,
    cost,
    durationMs: Date.now() - startMs,
    rows: rowsOf(lesson),
    arms,
    errors,
  };
}

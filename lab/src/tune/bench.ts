import { Deadline } from '@bcps/deadline';
import { Slots } from '@bcps/defences';
import { LabClient } from '../lab-client.ts';
import { launch } from '../launcher/launch.ts';
import { builtinDriver } from '../lessons/drivers.ts';
import { interpretLesson } from '../lessons/interpret.ts';
import type { ArmResult } from '../lessons/judge.ts';
import { runArm } from '../lessons/run-lesson.ts';
import type { Lesson } from '../lessons/schema.ts';
import { PRESETS } from '../settings/presets.ts';
import { doubtAbout } from './doubts.ts';
import { TRIAL_RATE } from './scale.ts';
import type { Outcome, Trial } from './trials.ts';

/** Throwaway banks, on which trials take their turns. */
export interface Bench {
  readonly description: string;
  /** @throws if the trial could not be run properly in a few tries */
  run(trial: Trial, seed: number): Promise<Outcome>;
  close(): Promise<void>;
}

const TRIES = 3;

const WARM_UP: Trial = {
  settings: PRESETS.safe,
  durationMs: 1_000,
  rates: { pay: TRIAL_RATE },
  tolerance: 1,
};

/** A lesson compares at least two arms. Here each trial stands alone, so only the first is ever played. */
function lessonOf({ settings, durationMs, rates }: Trial): Lesson {
  return interpretLesson({
    id: 'tune',
    title: 'A trial of bcps tune',
    question: 'Do these settings meet the goals?',
    settings,
    traffic: Object.entries(rates).map(([does, rate]) => ({
      who: does,
      does,
      rate,
      until: durationMs,
      spacing: 'random',
    })),
    settle: 5_000,
    arms: ['trial', 'spare'].map((name) => ({
      name,
      role: 'other',
      healthy: true,
      expect: { 'audit.findings': 0 },
    })),
  });
}

export async function openBench(count: number, signal: AbortSignal): Promise<Bench> {
  const free = Array.from({ length: count }, (_, index) => `trial-${index + 1}`);
  const launched = await launch({ port: 0, banks: [...free] });
  const lab = new LabClient(launched.url);
  const turns = new Slots(count);
  const closed = new AbortController();
  const stopped = AbortSignal.any([signal, closed.signal]);

  const play = (trial: Trial, seed: number): Promise<ArmResult> =>
    turns.run(Deadline.endless, async () => {
      stopped.throwIfAborted();
      const lesson = lessonOf(trial);
      const [arm] = lesson.arms;
      const bank = free.pop();
      if (!arm || !bank) throw new Error('No bank is free');
      try {
        return await runArm(
          { lab, banks: [bank], driver: builtinDriver, seed, signal: stopped },
          bank,
          lesson,
          arm,
        );
      } finally {
        free.push(bank);
      }
    });

  // Cold code is slow, and the first trials would be blamed for it. What goes wrong here will go wrong again.
  await Promise.allSettled(free.slice().map(() => play(WARM_UP, 0)));
  return {
    description: launched.postgres.description,
    async run(trial, seed) {
      for (let tries = 1; ; tries++) {
        try {
          const result = await play(trial, seed);
          const doubt = doubtAbout(trial, result);
          if (!doubt) return result;
          throw new Error(doubt);
        } catch (error) {
          if (tries < TRIES && !stopped.aborted) continue;
          const advice = 'If the machine is busy, try when it is quiet, or with fewer --banks';
          throw new Error(`A trial was invalid ${TRIES} times: ${(error as Error).message}. ${advice}`, {
            cause: error,
          });
        }
      }
    },
    async close() {
      closed.abort();
      // Each trial under way must cancel its run first, or the run would keep this process alive.
      while (free.length < count) await Deadline.endless.sleep(20);
      await lab.close();
      await launched.stop();
    },
  };
}

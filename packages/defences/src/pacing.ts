import type { Deadline } from '@bcps/deadline';
import Bottleneck from 'bottleneck';
import type { Defence } from './defence.ts';
import { define } from './define.ts';
import { atLeast, whole } from './numbers.ts';
import { gaugesOf, Slots } from './slots.ts';

export interface PacingNumbers {
  /** The most jobs started in a second, evenly spaced. */
  readonly perSecond: number;
  readonly concurrency: number;
}

/**
 * Spreads out background work, so that a backlog does not flatten a service that has just recovered. Keep it
 * off the request path: bottleneck adds milliseconds to every job.
 */
export function pacing(numbers: Partial<PacingNumbers> = {}): Defence<unknown, never, PacingNumbers> {
  return define(numbers, {
    name: 'pacing',
    defaults: { perSecond: 20, concurrency: 4 },
    rules: { perSecond: atLeast(0.001), concurrency: whole(1) },
    start(_crossing, { perSecond, concurrency }) {
      const slots = new Slots(concurrency);
      const nextBeat = metronome(perSecond);
      // There is nothing to close: no timer runs while it is idle, and jobs that are waiting keep their turn.
      return {
        call: (deadline, input, next) =>
          slots.run(deadline, async () => {
            await nextBeat(deadline);
            deadline.throwIfOver();
            return next(deadline, input);
          }),
        gauges: () => gaugesOf(slots),
      };
    },
  });
}

/**
 * bottleneck keeps the time but holds no job, because it cannot cancel one and would run it in another job's
 * async context. It is asked for one beat at a time, and a beat whose job has left passes to the next in line.
 */
function metronome(perSecond: number): (deadline: Deadline) => Promise<void> {
  const limiter = new Bottleneck({ minTime: 1000 / perSecond });
  const line = new Slots(1);
  let pending: Promise<void> | undefined;
  const beat = (): Promise<void> =>
    (pending ??= limiter.schedule(() => Promise.resolve()).finally(() => (pending = undefined)));
  return (deadline) => line.run(deadline, () => deadline.race(beat));
}

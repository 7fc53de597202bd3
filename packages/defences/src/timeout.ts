import { DeadlineExceeded } from '@bcps/deadline';
import type { Defence } from './defence.ts';
import { define } from './define.ts';
import { reasonOf, Unavailable } from './failures.ts';
import { atLeast } from './numbers.ts';

export interface TimeoutNumbers {
  /** The most time that one attempt gets. Put it above the dependency's healthy 99th percentile. */
  readonly ms: number;
}

/** The work, or the service that it called, may notice the end of the attempt a moment before we do. */
const isExpiry = (error: unknown): boolean =>
  error instanceof DeadlineExceeded ? error.reason === 'expired' : reasonOf(error) === 'deadline';

/** Stops waiting after `ms`, and hands the work a deadline that ends then, so that it can stop too. */
export function timeout(numbers: Partial<TimeoutNumbers> = {}): Defence<unknown, never, TimeoutNumbers> {
  return define(numbers, {
    name: 'timeout',
    defaults: { ms: 1000 },
    rules: { ms: atLeast(1) },
    start: (crossing, { ms }) => ({
      async call(deadline, input, next) {
        const attempt = deadline.atMost(ms);
        try {
          return await attempt.race(() => next(attempt, input));
        } catch (error) {
          // A timeout is retried and counts against a breaker. The end of the caller's own time must do neither.
          const isOwnLimit = attempt !== deadline && !deadline.isOver;
          if (!isOwnLimit || !isExpiry(error)) throw error;
          crossing.notify(deadline, { type: 'timed-out', afterMs: ms });
          throw new Unavailable('timeout', { message: `${crossing.name}: no answer within ${ms} ms` });
        }
      },
    }),
  });
}

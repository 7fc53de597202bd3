import type { Defence } from './defence.ts';
import { define } from './define.ts';
import { atLeast, whole } from './numbers.ts';
import { BUSY_RETRY_AFTER_MS, refusal, tooLate } from './refusal.ts';

export interface SheddingNumbers {
  readonly maxInFlight: number;
  /** A request with less time left than this could not finish, so it is not begun. */
  readonly minRemainingMs: number;
}

const OVERLOADED = { defence: 'shedding', reason: 'overloaded', retryAfterMs: BUSY_RETRY_AFTER_MS } as const;

/** Refuses at the door what the service could not finish, so that the work it does accept is done in time. */
export function shedding(numbers: Partial<SheddingNumbers> = {}): Defence<unknown, never, SheddingNumbers> {
  return define(numbers, {
    name: 'shedding',
    defaults: { maxInFlight: 256, minRemainingMs: 0 },
    rules: { maxInFlight: whole(1), minRemainingMs: atLeast(0) },
    start(crossing, initial) {
      let limits = initial;
      let inFlight = 0;
      return {
        async call(deadline, input, next) {
          const { remainingMs } = deadline;
          if (remainingMs === 0 || remainingMs < limits.minRemainingMs)
            throw tooLate(crossing, deadline, 'shedding');
          if (inFlight >= limits.maxInFlight) throw refusal(crossing, deadline, OVERLOADED);
          inFlight++;
          try {
            return await next(deadline, input);
          } finally {
            inFlight--;
          }
        },
        gauges: () => ({ size: limits.maxInFlight, busy: inFlight }),
        retune(fresh) {
          limits = fresh;
        },
      };
    },
  });
}

import { BucketsByKey } from './buckets-by-key.ts';
import type { Defence } from './defence.ts';
import { define } from './define.ts';
import { atLeast, whole } from './numbers.ts';
import { refusal } from './refusal.ts';

export interface RateLimitNumbers {
  /** The steady rate allowed to each key. */
  readonly perSecond: number;
  /** How many calls a key that has been quiet may make at once. */
  readonly burst: number;
  /** The most keys remembered. While all of them are active, further keys share one allowance. */
  readonly maxKeys: number;
}

/** Gives each caller an allowance of its own, so that one who floods cannot crowd out the rest. */
export function rateLimit<Input>(
  keyOf: (input: Input) => string,
  numbers: Partial<RateLimitNumbers> = {},
): Defence<Input, never, RateLimitNumbers> {
  return define(numbers, {
    name: 'rateLimit',
    defaults: { perSecond: 10, burst: 20, maxKeys: 10_000 },
    rules: { perSecond: atLeast(0.001), burst: whole(1), maxKeys: whole(1) },
    start(crossing, { perSecond, burst, maxKeys }) {
      const buckets = new BucketsByKey(perSecond, burst, maxKeys);
      return {
        async call(deadline, input, next) {
          const bucket = buckets.of(keyOf(input));
          if (bucket.tryTake()) return await next(deadline, input);
          const retryAfterMs = bucket.msUntilToken;
          throw refusal(crossing, deadline, { defence: 'rateLimit', reason: 'rate-limited', retryAfterMs });
        },
        gauges: () => ({ keys: buckets.size }),
      };
    },
  });
}

import { AdaptiveLimit } from './adaptive-limit.ts';
import type { Defence } from './defence.ts';
import { define } from './define.ts';
import { atLeast, offOr, whole } from './numbers.ts';
import { BUSY_RETRY_AFTER_MS, refusal } from './refusal.ts';
import { gaugesOf, Slots } from './slots.ts';
import { waitForSlot } from './wait-for-slot.ts';

export interface BulkheadNumbers {
  /** The most calls in progress at once. */
  readonly slots: number;
  /** The most calls that may wait for a slot. A waiting call still holds whatever its caller holds. */
  readonly queue: number;
  readonly maxWaitMs: number;
  /**
   * Makes `slots` a ceiling: a call that takes longer than this halves the compartment, and quick ones grow it
   * back. For a dependency whose capacity you do not know. About half the timeout suits.
   */
  readonly shrinkAfterMs: number | false;
}

const FULL = { defence: 'bulkhead', reason: 'bulkhead-full', retryAfterMs: BUSY_RETRY_AFTER_MS } as const;

/** Gives one dependency a compartment of its own, so that when it is slow it cannot tie up everything else. */
export function bulkhead(numbers: Partial<BulkheadNumbers> = {}): Defence<unknown, never, BulkheadNumbers> {
  return define(numbers, {
    name: 'bulkhead',
    defaults: { slots: 20, queue: 0, maxWaitMs: 100, shrinkAfterMs: false },
    rules: { slots: whole(1), queue: whole(0), maxWaitMs: atLeast(0), shrinkAfterMs: offOr(atLeast(1)) },
    start(crossing, initial) {
      let limits = initial;
      const slots = new Slots(limits.slots);
      const limit = new AdaptiveLimit(slots);
      const wait = waitForSlot(slots, crossing, 'bulkhead');
      return {
        async call(deadline, input, next) {
          const { shrinkAfterMs } = limits;
          const send = (): ReturnType<typeof next> => next(deadline, input);
          const work: typeof send = shrinkAfterMs ? () => limit.learnFrom(send, shrinkAfterMs) : send;
          if (!slots.isFull) return await slots.run(deadline, work);
          deadline.throwIfOver();
          if (slots.queued >= limits.queue) throw refusal(crossing, deadline, FULL);
          return await wait(deadline, limits.maxWaitMs, work);
        },
        gauges: () => gaugesOf(slots),
        retune(fresh) {
          if (fresh.slots !== limits.slots || !fresh.shrinkAfterMs) limit.startOver(fresh.slots);
          limits = fresh;
        },
      };
    },
  });
}

import type { Defence } from './defence.ts';
import { define } from './define.ts';
import { whole } from './numbers.ts';
import { gaugesOf, type Slots } from './slots.ts';
import { waitForSlot } from './wait-for-slot.ts';

export interface SlotsNumbers {
  readonly slots: number;
}

/**
 * Runs the call in slots that several policies can share. Only deadlines bound their queue, so this models
 * a scarce resource; to protect one, put `bulkhead` or `shedding` in front.
 */
export function occupying(slots: Slots): Defence<unknown, never, SlotsNumbers> {
  const retune = (numbers: SlotsNumbers): void => slots.resize(numbers.slots);
  return define<unknown, never, SlotsNumbers>(
    {},
    {
      name: 'slots',
      defaults: { slots: slots.size },
      rules: { slots: whole(1) },
      start(crossing, numbers) {
        retune(numbers);
        const wait = waitForSlot(slots, crossing, 'slots');
        return {
          call(deadline, input, next) {
            const work = (): ReturnType<typeof next> => next(deadline, input);
            return slots.isFull ? wait(deadline, Infinity, work) : slots.run(deadline, work);
          },
          gauges: () => gaugesOf(slots),
          retune,
        };
      },
    },
  );
}

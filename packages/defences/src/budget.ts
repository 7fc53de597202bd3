import type { Defence } from './defence.ts';
import { define } from './define.ts';
import { atLeast } from './numbers.ts';
import { tooLate } from './refusal.ts';

export interface BudgetNumbers {
  /** The most time that a request gets, however much its caller offers. */
  readonly ms: number;
}

/**
 * Caps the deadline of a request being served. It interrupts nothing: the handler sees its time run out and
 * answers for itself, because only the handler knows what has been done by then.
 */
export function budget(numbers: Partial<BudgetNumbers> = {}): Defence<unknown, never, BudgetNumbers> {
  return define(numbers, {
    name: 'budget',
    defaults: { ms: 5000 },
    rules: { ms: atLeast(1) },
    start: (crossing, { ms }) => ({
      async call(deadline, input, next) {
        if (deadline.isOver) throw tooLate(crossing, deadline, 'budget');
        return await next(deadline.atMost(ms), input);
      },
    }),
  });
}

import type { Defence } from './defence.ts';
import { reasonOf, type Reason } from './failures.ts';

/** There was no usable answer. The work may or may not have been done. */
export interface Unknown {
  readonly status: 'unknown';
  readonly reason: Reason;
}

export type FallbackNumbers = Readonly<Record<string, never>>;

/**
 * Turns silence into a value that the caller's types force it to handle. It takes no substitute answer, so it
 * cannot be made to report a success. Only an error that has no reason, most likely our own bug, is still thrown.
 */
export function fallback(): Defence<unknown, Unknown, FallbackNumbers> {
  return {
    name: 'fallback',
    numbers: {},
    start: (crossing) => ({
      async call(deadline, input, next) {
        try {
          return await next(deadline, input);
        } catch (error) {
          const reason = reasonOf(error);
          if (reason === 'unexpected') throw error;
          crossing.notify(deadline, { type: 'fell-back', reason });
          return { status: 'unknown', reason };
        }
      },
    }),
  };
}

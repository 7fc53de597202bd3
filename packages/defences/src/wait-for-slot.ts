import type { Deadline } from '@bcps/deadline';
import type { Crossing } from './defence.ts';
import { BUSY_RETRY_AFTER_MS, refusal } from './refusal.ts';
import type { Slots } from './slots.ts';

type Wait = <Output>(deadline: Deadline, maxWaitMs: number, work: () => Promise<Output>) => Promise<Output>;

/** `Slots.run` for a call that finds them full: it reports the wait, and refuses after `maxWaitMs`. */
export function waitForSlot(slots: Slots, crossing: Crossing, defence: string): Wait {
  return async (deadline, maxWaitMs, work) => {
    deadline.throwIfOver();
    const queuedAtMs = performance.now();
    const wait = { isAdmitted: false };
    const report = (): void =>
      crossing.notify(deadline, {
        type: 'queued',
        defence,
        waitedMs: performance.now() - queuedAtMs,
        ...wait,
      });

    try {
      return await slots.run(deadline.atMost(maxWaitMs), () => {
        wait.isAdmitted = true;
        report();
        return work();
      });
    } catch (error) {
      if (wait.isAdmitted) throw error;
      report();
      deadline.throwIfOver();
      throw refusal(crossing, deadline, {
        defence,
        reason: 'bulkhead-full',
        retryAfterMs: BUSY_RETRY_AFTER_MS,
      });
    }
  };
}

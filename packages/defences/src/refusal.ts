import { DeadlineExceeded, type Deadline } from '@bcps/deadline';
import type { Crossing } from './defence.ts';
import { Unavailable, type Reason } from './failures.ts';

/** The hint given when nobody can know how soon there will be room. */
export const BUSY_RETRY_AFTER_MS = 1000;

/** Refusals come in floods, when the processor is scarcest, and capturing a stack is most of their cost. */
function withoutStack<Failure extends Error>(create: () => Failure): Failure {
  const limit = Error.stackTraceLimit;
  // Plain assignment would throw under `--frozen-intrinsics`.
  Reflect.set(Error, 'stackTraceLimit', 0);
  const failure = create();
  Reflect.set(Error, 'stackTraceLimit', limit);
  return failure;
}

/** Reports that a defence turned a call away, and returns the error to throw. */
export function refusal(
  crossing: Crossing,
  deadline: Deadline,
  { defence, reason, retryAfterMs }: { defence: string; reason: Reason; retryAfterMs: number },
): Unavailable {
  crossing.notify(deadline, { type: 'refused', defence, reason });
  const message = `${crossing.name}: ${reason}`;
  return withoutStack(() => new Unavailable(reason, { message, retryAfterMs }));
}

/** As `refusal`, for a call that arrived with too little time left. */
export function tooLate(crossing: Crossing, deadline: Deadline, defence: string): DeadlineExceeded {
  crossing.notify(deadline, { type: 'refused', defence, reason: 'deadline' });
  return withoutStack(() => new DeadlineExceeded(deadline.isCancelled ? 'cancelled' : 'expired'));
}

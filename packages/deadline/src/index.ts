export { Cancellation, type CancelSignal } from './cancellation.ts';
export { Deadline, type BaggageKey } from './deadline.ts';
export { DeadlineExceeded, MalformedDeadline } from './errors.ts';
export { DEADLINE_HEADER, readRemainingMs, type HeaderSource } from './headers.ts';
export type { ResponseLike } from './hang-up.ts';

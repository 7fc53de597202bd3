import { Cancellation, Deadline } from '@bcps/deadline';
import { afterEach, beforeEach, jest } from '@jest/globals';
import {
  crossingOf,
  Unavailable,
  type Crossing,
  type Defence,
  type DefenceEvent,
  type Layer,
  type Operation,
  type Reason,
} from './index.ts';

/** Gives each test of the file a clock that starts at 0 and moves only when told to. */
export function useFakeClock(): void {
  beforeEach(() => void jest.useFakeTimers());
  afterEach(() => void jest.useRealTimers());
}

export const pass = (ms: number): Promise<void> => jest.advanceTimersByTimeAsync(ms);

export const sleep = (ms: number): Promise<void> => new Promise((wake) => setTimeout(wake, ms));

type Work = Operation<unknown, unknown>;

export const succeeds: Work = () => Promise.resolve('ok');
export const hangs: Work = () => new Promise(() => undefined);
export const takes =
  (ms: number, then = succeeds): Work =>
  (deadline, input) =>
    sleep(ms).then(() => then(deadline, input));
export const fails =
  (...failure: [Reason, ConstructorParameters<typeof Unavailable>[1]?]): Work =>
  () =>
    Promise.reject(new Unavailable(...failure));

export function cancellable(): { deadline: Deadline; hangUp: () => void } {
  const cancellation = new Cancellation();
  return { deadline: Deadline.endless.cancelledBy(cancellation), hangUp: () => cancellation.cancel() };
}

/** Empty while the call is pending. */
export interface Outcome {
  value?: unknown;
  error?: unknown;
  atMs?: number;
}

export function watch(call: Promise<unknown>): Outcome {
  const outcome: Outcome = {};
  call.then(
    (value) => Object.assign(outcome, { value, atMs: performance.now() }),
    (error: unknown) => Object.assign(outcome, { error, atMs: performance.now() }),
  );
  return outcome;
}

export interface Started {
  readonly layer: Layer<unknown, unknown>;
  readonly events: DefenceEvent[];
  readonly call: (work: Work, deadline?: Deadline, input?: unknown) => Promise<unknown>;
}

/** Starts one defence on an idempotent crossing, and records what it reports. */
export function start(defence: Defence<unknown, unknown>, overrides: Partial<Crossing> = {}): Started {
  const events: DefenceEvent[] = [];
  const crossing = crossingOf(
    { name: 'test', isIdempotent: true },
    { notify: (_, event) => events.push(event) },
  );
  const layer = defence.start({ ...crossing, ...overrides }, defence.numbers);
  return {
    layer,
    events,
    call: (work, deadline = Deadline.endless, input) => layer.call(deadline, input, work),
  };
}

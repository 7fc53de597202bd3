import type { Deadline } from '@bcps/deadline';
import type { DefenceEvent } from './events.ts';

/** Anything that can be slow or fail: a call to another service, a query, the handling of a request. */
export type Operation<Input, Output> = (deadline: Deadline, input: Input) => Promise<Output>;

/** What a running defence knows about the crossing that it guards. */
export interface Crossing {
  readonly name: string;
  /** Whether making the call twice has the effect of making it once. */
  readonly isIdempotent: boolean;
  /** Hears what each defence does, for logs, metrics and traces. It must not throw. */
  readonly notify: (deadline: Deadline, event: DefenceEvent) => void;
  /** A number from 0 up to 1, for jitter. */
  readonly random: () => number;
}

/** A running defence. `Extra` is any answer that it can give in place of the operation's own. */
export interface Layer<Input = unknown, Extra = never, Numbers = unknown> {
  call<In extends Input, Output>(
    deadline: Deadline,
    input: In,
    next: Operation<In, Output>,
  ): Promise<Output | Extra>;
  /** Its state right now, such as the slots in use. */
  gauges?(): Readonly<Record<string, number>>;
  /** Takes new numbers and keeps its state. A layer without this is simply replaced by a new one. */
  retune?(numbers: Numbers): void;
  close?(): void;
}

/** A defence and its numbers. It is a description: nothing runs until a policy that lists it is enforced. */
export interface Defence<Input = unknown, Extra = never, Numbers = unknown> {
  readonly name: string;
  readonly numbers: Numbers;
  start(crossing: Crossing, numbers: Numbers): Layer<Input, Extra, Numbers>;
}

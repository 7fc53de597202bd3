import { Cancellation, Deadline } from '@bcps/deadline';

/** One caller's share of a statement. */
export interface Passenger<Input, Output> {
  readonly deadline: Deadline;
  readonly input: Input;
  readonly boardedAtMs: number;
  resolve(output: Output): void;
  reject(error: unknown): void;
}

const MAX_PASSENGERS = 128;

/** A deadline that ends when the last of the passengers has left. Call `done` when the trip is over. */
export function whileAnyoneWaits(passengers: readonly { deadline: Deadline }[]): {
  deadline: Deadline;
  done: () => void;
} {
  const allLeft = new Cancellation();
  let waiting = passengers.length;
  const watches = passengers.map(({ deadline }) =>
    deadline.onOver(() => {
      if (--waiting === 0) allLeft.cancel();
    }),
  );
  return { deadline: Deadline.endless.cancelledBy(allLeft), done: () => watches.forEach((stop) => stop()) };
}

/**
 * Makes one trip at a time, and takes along everyone who arrived during the last one. A lone caller leaves at
 * once, so nobody waits for company, and the busier it gets the more calls share each trip.
 */
export class Convoy<Input, Output> {
  readonly #waiting: Passenger<Input, Output>[] = [];
  readonly #travel: (passengers: Passenger<Input, Output>[]) => Promise<void>;
  readonly #onIdle: (() => void) | undefined;
  #isMoving = false;

  /** `travel` must settle or hand on every passenger, and never reject. */
  constructor(travel: (passengers: Passenger<Input, Output>[]) => Promise<void>, onIdle?: () => void) {
    this.#travel = travel;
    this.#onIdle = onIdle;
  }

  board(passenger: Passenger<Input, Output>): void {
    this.#waiting.push(passenger);
    if (this.#isMoving) return;
    this.#isMoving = true;
    setImmediate(this.#depart);
  }

  /** Runs after the event loop's I/O, so that requests read in the same turn travel together. */
  readonly #depart = (): void => {
    if (this.#waiting.length === 0) {
      this.#isMoving = false;
      return this.#onIdle?.();
    }
    void this.#travel(this.#waiting.splice(0, MAX_PASSENGERS)).then(() => setImmediate(this.#depart));
  };
}

import type { Deadline } from '@bcps/deadline';
import { check, whole } from './numbers.ts';
import { Queue } from './queue.ts';

/** A fixed number of places to work in, like a thread pool, given out in order of arrival. */
export class Slots {
  readonly #waiters = new Queue<() => void>();
  #size = 0;
  #busy = 0;

  constructor(size: number) {
    this.resize(size);
  }

  get size(): number {
    return this.#size;
  }

  get busy(): number {
    return this.#busy;
  }

  get queued(): number {
    return this.#waiters.length;
  }

  /** Whether work that arrives now has to wait. */
  get isFull(): boolean {
    return this.#busy >= this.#size;
  }

  /** Work in progress keeps its slot, so after shrinking `busy` can exceed `size` for a while. */
  resize(size: number): void {
    check('slots', size, whole(1));
    this.#size = size;
    this.#admitWaiters();
  }

  /**
   * The deadline bounds the wait, not the work. The slot is held until the work settles, because until then
   * it really is in use.
   */
  async run<Result>(deadline: Deadline, work: () => Promise<Result>): Promise<Result> {
    const mustWait = this.isFull;
    deadline.throwIfOver();
    if (mustWait) await this.#turn(deadline);
    else this.#busy++;
    try {
      // On a busy event loop, a turn can come after the deadline has passed but before its timer has run.
      if (mustWait) deadline.throwIfOver();
      return await work();
    } finally {
      this.#busy--;
      this.#admitWaiters();
    }
  }

  #turn(deadline: Deadline): Promise<void> {
    return new Promise((resolve, reject) => {
      const place = this.#waiters.push(() => {
        stopWatching();
        resolve();
      });
      const stopWatching = deadline.onOver((error) => {
        this.#waiters.remove(place);
        reject(error);
      });
    });
  }

  /** The slot is taken here, for the waiter, so that no newcomer can slip in before it wakes. */
  #admitWaiters(): void {
    while (!this.isFull && this.#waiters.length > 0) {
      this.#busy++;
      this.#waiters.shift()?.();
    }
  }
}

export const gaugesOf = ({ size, busy, queued }: Slots): Record<string, number> => ({ size, busy, queued });

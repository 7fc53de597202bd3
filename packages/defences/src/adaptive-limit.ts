import type { Slots } from './slots.ts';

/** A tenth of a slot for each quick answer is about a tenth more slots for each round of calls. */
const LEAST_GROWTH = 0.1;

/**
 * Finds how many calls a dependency can take at once, as TCP finds a link's speed: half as many after a slow
 * call, and a few more after quick ones. Past its capacity, further calls would only wait in its queue until
 * they all time out.
 */
export class AdaptiveLimit {
  readonly #slots: Slots;
  #most: number;
  #limit: number;
  #shrunkAtMs = -Infinity;

  constructor(slots: Slots) {
    this.#slots = slots;
    this.#most = this.#limit = slots.size;
  }

  startOver(most: number): void {
    this.#most = most;
    this.#shrunkAtMs = performance.now();
    this.#moveTo(most);
  }

  async learnFrom<Output>(call: () => Promise<Output>, slowMs: number): Promise<Output> {
    const startedAtMs = performance.now();
    const isSlow = (): boolean => performance.now() - startedAtMs > slowMs;
    try {
      const output = await call();
      // Only an answer shows that there is room. A quick failure may never have reached the dependency.
      if (!isSlow()) this.#moveTo(this.#limit + Math.max(1 / this.#limit, LEAST_GROWTH));
      return output;
    } finally {
      // A call that began before the last cut says nothing about the limit since.
      if (startedAtMs > this.#shrunkAtMs && isSlow()) {
        this.#shrunkAtMs = performance.now();
        this.#moveTo(this.#limit / 2);
      }
    }
  }

  #moveTo(limit: number): void {
    this.#limit = Math.min(Math.max(limit, 1), this.#most);
    if (Math.floor(this.#limit) !== this.#slots.size) this.#slots.resize(Math.floor(this.#limit));
  }
}

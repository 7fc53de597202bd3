import type { CancelSignal } from './cancellation.ts';
import { drain } from './listeners.ts';

/** `setTimeout` fires at once when given more than this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Rings at an instant on the monotonic clock, or when a signal aborts. All listeners share one timer, and
 * with no listener there is no timer, so a deadline that nobody watches costs nothing and needs no closing.
 */
export class Alarm {
  readonly #atMs: number;
  readonly #signals: readonly CancelSignal[];
  #listeners = new Set<() => void>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(atMs: number, signals: readonly CancelSignal[]) {
    this.#atMs = atMs;
    this.#signals = signals;
  }

  listen(listener: () => void): () => void {
    const listeners = this.#listeners;
    if (listeners.size === 0) this.#arm();
    listeners.add(listener);
    return () => {
      if (listeners.delete(listener) && this.#listeners.size === 0) this.#disarm();
    };
  }

  #arm(): void {
    for (const signal of this.#signals) signal.addEventListener('abort', this.#ring);
    if (this.#signals.some((signal) => signal.aborted)) this.#timer = setTimeout(this.#ring, 0);
    else if (this.#atMs !== Infinity) this.#wait();
  }

  #disarm(): void {
    clearTimeout(this.#timer);
    for (const signal of this.#signals) signal.removeEventListener('abort', this.#ring);
  }

  #wait(): void {
    const waitMs = Math.ceil(this.#atMs - performance.now());
    this.#timer = setTimeout(this.#ringIfDue, Math.min(Math.max(waitMs, 0), MAX_TIMER_MS));
  }

  /** Timers run on a coarser clock and can fire a little early. A listener must find the time really up. */
  readonly #ringIfDue = (): void => {
    if (performance.now() < this.#atMs) this.#wait();
    else this.#ring();
  };

  readonly #ring = (): void => {
    this.#disarm();
    // A fresh set, or a listener that adds itself again would keep this loop going for ever.
    const due = this.#listeners;
    this.#listeners = new Set();
    drain(due);
  };
}

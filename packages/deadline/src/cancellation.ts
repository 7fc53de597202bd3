import { drain } from './listeners.ts';

/** The part of an `AbortSignal` that a deadline needs. */
export interface CancelSignal {
  readonly aborted: boolean;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

/** A one-way switch. It does an `AbortController`'s job at a cost that suits making one for every request. */
export class Cancellation implements CancelSignal {
  #isCancelled = false;
  readonly #listeners = new Set<() => void>();

  get aborted(): boolean {
    return this.#isCancelled;
  }

  cancel(): void {
    this.#isCancelled = true;
    drain(this.#listeners);
  }

  addEventListener(_type: 'abort', listener: () => void): void {
    if (!this.#isCancelled) this.#listeners.add(listener);
  }

  removeEventListener(_type: 'abort', listener: () => void): void {
    this.#listeners.delete(listener);
  }
}

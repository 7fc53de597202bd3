/** Work that nobody waits for now, and that must be over before the audit. */
export class Background {
  readonly #running = new Set<Promise<unknown>>();
  readonly #failures: unknown[] = [];

  get size(): number {
    return this.#running.size;
  }

  add(work: Promise<unknown>): void {
    const watched = work
      .catch((error: unknown) => (this.#failures[0] ??= error))
      .finally(() => this.#running.delete(watched));
    this.#running.add(watched);
  }

  /** Includes work that is added meanwhile. It throws the first failure. */
  async finish(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
    if (this.#failures.length > 0) throw this.#failures[0];
  }
}

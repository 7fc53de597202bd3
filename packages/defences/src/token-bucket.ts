/** Starts full, and refills by reading the clock, so it needs no timer and no closing. */
export class TokenBucket {
  readonly #perMs: number;
  readonly #capacity: number;
  #tokens: number;
  #refilledAtMs = performance.now();

  constructor(perSecond: number, capacity: number) {
    this.#perMs = perSecond / 1000;
    this.#capacity = capacity;
    this.#tokens = capacity;
  }

  get isFull(): boolean {
    return this.#refill() === this.#capacity;
  }

  get msUntilToken(): number {
    const missing = 1 - this.#refill();
    return missing > 0 ? Math.ceil(missing / this.#perMs) : 0;
  }

  add(tokens: number): void {
    this.#tokens = Math.min(this.#tokens + tokens, this.#capacity);
  }

  tryTake(): boolean {
    if (this.#refill() < 1) return false;
    this.#tokens -= 1;
    return true;
  }

  #refill(): number {
    const nowMs = performance.now();
    this.add((nowMs - this.#refilledAtMs) * this.#perMs);
    this.#refilledAtMs = nowMs;
    return this.#tokens;
  }
}

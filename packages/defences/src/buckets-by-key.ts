import { Queue } from './queue.ts';
import { TokenBucket } from './token-bucket.ts';

/** How many keys a newcomer examines for one to replace. A fixed number keeps its cost constant. */
const EVICTION_TRIES = 4;

/**
 * A token bucket for each key, in bounded memory. Only a full bucket is ever forgotten, which loses nothing.
 * Forgetting the least recently used would let a flooder wipe its debt by sending a run of made-up keys.
 */
export class BucketsByKey {
  readonly #buckets = new Map<string, TokenBucket>();
  readonly #evictionOrder = new Queue<string>();
  readonly #maxKeys: number;
  readonly #newBucket: () => TokenBucket;
  /** Shared by the keys for which there is no room. */
  readonly #overflow: TokenBucket;

  constructor(perSecond: number, burst: number, maxKeys: number) {
    this.#maxKeys = maxKeys;
    this.#newBucket = () => new TokenBucket(perSecond, burst);
    this.#overflow = this.#newBucket();
  }

  get size(): number {
    return this.#buckets.size;
  }

  of(key: string): TokenBucket {
    const known = this.#buckets.get(key);
    if (known) return known;
    if (this.size >= this.#maxKeys && !this.#tryEvict()) return this.#overflow;

    const bucket = this.#newBucket();
    this.#buckets.set(key, bucket);
    this.#evictionOrder.push(key);
    return bucket;
  }

  #tryEvict(): boolean {
    for (let tries = 0; tries < EVICTION_TRIES; tries++) {
      const key = this.#evictionOrder.shift();
      if (key === undefined) break;
      if (this.#buckets.get(key)?.isFull) return this.#buckets.delete(key);
      this.#evictionOrder.push(key);
    }
    return false;
  }
}

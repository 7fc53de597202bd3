import { randomBytes } from 'node:crypto';
import { draw } from '../chance.ts';

/** Holds last a week, so traffic that someone forgot would otherwise fill the disk. */
const MAX_RUN_MS = 2 * 60 * 60_000;
/** After a pause, such as a laptop's sleep, the sales that were missed are not all sent at once. */
const MAX_CATCH_UP_MS = 1_000;
const TERMINALS = 50;

export interface Arrival {
  readonly index: number;
  readonly key: string;
  readonly terminalId: string;
  readonly amountCents: number;
}

/** The shops' sales. Open loop: each is sent at its time, whether or not the earlier ones have been answered. */
export class Traffic {
  readonly #onArrival: (arrival: Arrival) => void;
  readonly #onExpiry: () => void;
  #timer: NodeJS.Timeout | undefined;
  rate = 5;

  constructor(onArrival: (arrival: Arrival) => void, onExpiry: () => void) {
    this.#onArrival = onArrival;
    this.#onExpiry = onExpiry;
  }

  get isOn(): boolean {
    return this.#timer !== undefined;
  }

  /** A seed always gives the same keys, amounts and gaps. The terminals' names make them new purchases. */
  start(seed: number): void {
    if (this.isOn) return;
    const run = randomBytes(4).toString('hex');
    const startMs = performance.now();
    let dueMs = startMs;
    let index = 0;
    const send = (): void => {
      const nowMs = performance.now();
      if (nowMs - startMs > MAX_RUN_MS) {
        this.stop();
        this.#onExpiry();
        return;
      }
      for (dueMs = Math.max(dueMs, nowMs - MAX_CATCH_UP_MS); dueMs <= nowMs; index++) {
        const luck = draw(seed, 'sale', index);
        const terminalId = `shop-${index % TERMINALS}@${run}`;
        this.#onArrival({
          index,
          key: `sale-${index}`,
          terminalId,
          amountCents: 100 * (5 + (Math.floor(luck * 1e6) % 46)),
        });
        dueMs += ((0.75 + luck / 2) * 1_000) / this.rate;
      }
      this.#timer = setTimeout(send, dueMs - performance.now());
    };
    send();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}

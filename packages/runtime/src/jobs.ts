import { Cancellation, Deadline } from '@bcps/deadline';
import type { Telemetry } from './telemetry/telemetry.ts';

/** One round of background work. It resolves to `true` if more is waiting, and then runs again at once. */
export type Round = (deadline: Deadline) => Promise<boolean>;

export interface Job {
  /** Starts the next round now rather than at its time. */
  nudge(): void;
}

const ROUND_LIMIT_MS = 30_000;

/** A service's background loops. Rounds of one job never overlap, and a failed round is simply tried again. */
export class Jobs {
  readonly #stopping = new Cancellation();
  readonly #lifetime = Deadline.endless.cancelledBy(this.#stopping);
  readonly #loops: (() => Promise<void>)[] = [];
  readonly #telemetry: Telemetry;
  #running: Promise<unknown> | undefined;

  constructor(telemetry: Telemetry) {
    this.#telemetry = telemetry;
  }

  every(name: string, intervalMs: number, round: Round): Job {
    let nudged = new Cancellation();
    this.#loops.push(async () => {
      while (!this.#lifetime.isOver) {
        nudged = new Cancellation();
        const hasMore = await this.#attempt(name, round);
        const rest = this.#lifetime.atMost(hasMore ? 0 : intervalMs).cancelledBy(nudged);
        await new Promise((wake) => rest.onOver(wake));
      }
    });
    return { nudge: () => nudged.cancel() };
  }

  start(): void {
    this.#running = Promise.all(this.#loops.map((loop) => loop()));
  }

  /** Cancels the rounds under way. Their work is in Postgres, so another replica or the next start finishes it. */
  async stop(): Promise<void> {
    this.#stopping.cancel();
    await this.#running;
  }

  async #attempt(name: string, round: Round): Promise<boolean> {
    try {
      return await round(this.#lifetime.atMost(ROUND_LIMIT_MS));
    } catch (error) {
      if (!this.#lifetime.isOver) this.#telemetry.willTryAgain(name, error);
      return false;
    }
  }
}

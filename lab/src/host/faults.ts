import { Problem, type ServiceName } from '@bcps/contracts';
import { Deadline, type CancelSignal } from '@bcps/deadline';
import { reasonOfStatus, FAILURES, Slots, type Layer, type Operation } from '@bcps/defences';
import { RESPONSE, SPAN } from '@bcps/runtime';
import { draw } from '../chance.ts';
import type { FaultHit, Orders } from '../link-messages.ts';
import { Recent } from '../recent.ts';
import type { Faults } from '../settings/schema.ts';
import { CALLER } from './caller.ts';
import { latencyMsOf } from './latency.ts';

/** A caller with no timeout would otherwise wait for a lost answer for ever. */
const MAX_SILENCE_MS = 30_000;

/** Keeps the answer from being sent, and leaves the caller listening. Its slot is freed as usual. */
function swallowAnswer(deadline: Deadline, nextReset: CancelSignal): void {
  const response = deadline.carried(RESPONSE);
  if (!response || response.destroyed) return;
  response.end = (): typeof response => response;
  response.once(
    'close',
    Deadline.after(MAX_SILENCE_MS)
      .cancelledBy(nextReset)
      .onOver(() => response.destroy()),
  );
}

function resetConnection(deadline: Deadline): Problem {
  deadline.carried(RESPONSE)?.socket?.resetAndDestroy();
  return new Problem('unavailable', 'The lab reset the connection');
}

function injectedError({ status, retryAfter }: Faults): Problem {
  const { isTransient } = FAILURES[reasonOfStatus(status)];
  const type = status === 429 ? 'rate-limited' : status < 500 ? 'invalid-request' : 'unavailable';
  return new Problem(type, 'The lab injected this error', { status, isTransient, retryAfterMs: retryAfter });
}

/** Makes one service misbehave. It is the innermost layer, so a slow call holds its slot as real work would. */
export class FaultInjector {
  readonly #service: ServiceName;
  readonly #onHit: (hit: FaultHit) => void;
  readonly #workers = new Slots(1);
  #orders: Orders;
  #nextReset: CancelSignal;
  #callsSeen = new Recent<number>(10_000);
  #leftToFail: number;

  constructor(service: ServiceName, orders: Orders, nextReset: CancelSignal, onHit: (hit: FaultHit) => void) {
    this.#service = service;
    this.#onHit = onHit;
    this.#orders = orders;
    this.#nextReset = nextReset;
    this.#leftToFail = this.#faults.failNext;
    this.obey(orders, nextReset);
  }

  get #faults(): Faults {
    return this.#orders.settings.faults[this.#service];
  }

  obey(orders: Orders, nextReset: CancelSignal): void {
    const before = this.#orders;
    this.#orders = orders;
    this.#nextReset = nextReset;
    const isFresh = orders.presetId !== before.presetId;
    if (isFresh || orders.settings.seed !== before.settings.seed) this.#callsSeen = new Recent(10_000);
    if (isFresh || orders.failNextIds[this.#service] !== before.failNextIds[this.#service]) {
      this.#leftToFail = this.#faults.failNext;
    }
    // A change that was undone, because another replica did not confirm it, must leave no failures armed.
    this.#leftToFail = Math.min(this.#leftToFail, this.#faults.failNext);
    // With no limit any more, whoever is still queueing goes through.
    this.#workers.resize(this.#faults.capacity ? this.#faults.capacity.workers : Number.MAX_SAFE_INTEGER);
  }

  /** For a lane of incoming requests. Nothing, if the service is healthy. */
  forRequests(lane: string): Layer | undefined {
    const { status, retryAfter, databaseLatency, ...active } = this.#faults;
    if (!Object.values(active).some(Boolean)) return undefined;
    return { call: (deadline, input, next) => this.#inject(lane, deadline, input, next) };
  }

  forStatements(): Layer | undefined {
    const { databaseLatency } = this.#faults;
    if (databaseLatency === 0) return undefined;
    return {
      call: async (deadline, input, next) => {
        if (deadline.carried(CALLER)) this.#hit(deadline, 'slow-database');
        await deadline.cancelledBy(this.#nextReset).sleep(databaseLatency);
        return next(deadline, input);
      },
    };
  }

  async #inject<Input, Output>(
    lane: string,
    deadline: Deadline,
    input: Input,
    next: Operation<Input, Output>,
  ): Promise<Output> {
    const faults = this.#faults;
    const chance = this.#chanceFor(lane, deadline);
    const strikes = (fault: string, rate: number): boolean =>
      rate > 0 && chance(fault) < rate && this.#hit(deadline, fault);

    if (strikes('outage', Number(faults.outage)) || strikes('reset', faults.resetRate))
      throw resetConnection(deadline);
    if (strikes('fail-next', Math.min(this.#leftToFail, 1))) {
      this.#leftToFail--;
      throw injectedError(faults);
    }
    if (strikes('error', faults.errorRate)) throw injectedError(faults);

    await this.#takeTime(deadline, chance);
    const output = await next(deadline, input);
    if (strikes('lost-reply', faults.lostReplyRate)) swallowAnswer(deadline, this.#nextReset);
    return output;
  }

  async #takeTime(deadline: Deadline, chance: (name: string) => number): Promise<void> {
    const work = async (): Promise<void> => {
      // Read when the work starts, so that a queue drains at the speed of now and not of when it formed.
      const { latency } = this.#faults;
      if (latency === 0) return;
      if (latency !== 'normal') this.#hit(deadline, 'latency');
      await deadline.sleep(latencyMsOf(latency, chance));
    };
    const { capacity } = this.#faults;
    if (!capacity) return work();

    if (this.#workers.isFull) {
      this.#hit(deadline, 'capacity');
      if (this.#workers.queued >= capacity.queue)
        throw new Problem('unavailable', 'The queue is full', { retryAfterMs: 0 });
    }
    return this.#workers.run(deadline, work);
  }

  /** A payment's first call here always has the same luck, its second call other luck, and so on. */
  #chanceFor(lane: string, deadline: Deadline): (name: string) => number {
    const call = `${lane}|${deadline.carried(CALLER)?.label ?? ''}`;
    const nth = (this.#callsSeen.get(call) ?? 0) + 1;
    this.#callsSeen.set(call, nth);
    return (name) => draw(this.#orders.settings.seed, call, nth, name);
  }

  #hit(deadline: Deadline, fault: string): true {
    deadline.carried(SPAN)?.addEvent('fault', { fault });
    this.#onHit({ paymentId: deadline.carried(CALLER)?.paymentId ?? '', service: this.#service, fault });
    return true;
  }
}

import Opossum from 'opossum';
import type { Health } from './health.ts';

export type CircuitState = 'closed' | 'half-open' | 'open';

export interface CircuitNumbers {
  /** Outcomes older than this are forgotten, a tenth at a time. */
  readonly windowMs: number;
  /** It stays closed until the window holds this many outcomes. */
  readonly minCalls: number;
  /** The share of failures, from 0 to 1, at which it opens. */
  readonly failureRatio: number;
  /** A call that takes longer is a failure, even if it succeeds. */
  readonly slowMs: number;
  /** How long it refuses every call before it lets a probe through. */
  readonly openMs: number;
}

const UNWELL = new Error('The dependency is unwell');
const ignore = (): void => undefined;

/** It throws rather than rejects, so that opossum has opened before the next call arrives. */
function fail(): never {
  throw UNWELL;
}

/**
 * The breaker's state machine. opossum is told the outcomes of finished calls and never runs one, because it
 * would count refused and unfinished calls as good ones, and take any success for the probe's.
 */
export class Circuit {
  readonly #numbers: CircuitNumbers;
  readonly #onChange: (state: CircuitState) => void;
  #machine: Opossum<[], never>;
  #state: CircuitState = 'closed';
  #changedAtMs = 0;
  /** Advances whenever the calls in flight stop being evidence of the present. */
  #era = 0;
  #probeTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(numbers: CircuitNumbers, onChange: (state: CircuitState) => void) {
    this.#numbers = numbers;
    this.#onChange = onChange;
    this.#machine = this.#freshMachine();
  }

  get state(): CircuitState {
    return this.#state;
  }

  /** The time until the next probe. While one is out, the time by which it will have been judged. */
  get retryAfterMs(): number {
    const spanMs = this.#state === 'open' ? this.#numbers.openMs : this.#numbers.slowMs;
    return Math.max(1, Math.ceil(this.#changedAtMs + spanMs - performance.now()));
  }

  /** A ticket to hand to `report`, or nothing if the call must be refused. */
  admit(): number | undefined {
    if (this.#state === 'closed') return this.#era;
    if (this.#state === 'open' || this.#probeTimer) return undefined;

    // A probe that never came back would otherwise leave it half-open for good.
    const ticket = this.#era;
    this.#probeTimer = setTimeout(() => this.report(ticket, 'unwell'), this.#numbers.slowMs).unref();
    this.#changedAtMs = performance.now();
    return ticket;
  }

  report(ticket: number, health: Health): void {
    if (ticket !== this.#era || this.#machine.isShutdown) return;
    if (this.#state === 'closed') {
      // opossum divides failures by fires, so for a success the event is enough, and far cheaper than `fire`.
      if (health === 'well') this.#machine.emit('fire');
      if (health === 'unwell') this.#machine.fire().catch(ignore);
      return;
    }
    this.#endProbe();
    if (health === 'well') this.#machine.close();
    if (health === 'unwell') this.#machine.open();
  }

  /** Stops its timers. With nothing left to end an open spell, it admits every call from now on. */
  shutDown(): void {
    this.#endProbe();
    this.#machine.shutdown();
    this.#state = 'closed';
  }

  #endProbe(): void {
    clearTimeout(this.#probeTimer);
    this.#probeTimer = undefined;
  }

  #enter(state: CircuitState): void {
    this.#state = state;
    this.#changedAtMs = performance.now();
    this.#era++;
    this.#onChange(state);
  }

  #freshMachine(): Opossum<[], never> {
    const { windowMs, minCalls, failureRatio, openMs } = this.#numbers;
    const machine = new Opossum<[], never>(fail, {
      rollingCountTimeout: windowMs,
      volumeThreshold: minCalls,
      // opossum opens only above its threshold, so a ratio of 1 could never be reached.
      errorThresholdPercentage: failureRatio * 100 - 1e-9,
      resetTimeout: openMs,
      timeout: false,
      rollingPercentilesEnabled: false,
      enableSnapshots: false,
    });
    machine.on('open', () => this.#enter('open'));
    machine.on('halfOpen', () => this.#enter('half-open'));
    machine.on('close', () => {
      // opossum keeps its window, where the failures that opened it would open it again.
      machine.shutdown();
      this.#machine = this.#freshMachine();
      this.#enter('closed');
    });
    return machine;
  }
}

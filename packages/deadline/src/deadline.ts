import { Alarm } from './alarm.ts';
import type { CancelSignal } from './cancellation.ts';
import { DeadlineExceeded } from './errors.ts';
import { hangUpOf, type ResponseLike } from './hang-up.ts';
import { readRemainingMs, writeRemainingMs, type HeaderSource } from './headers.ts';

/** Names a value that travels with a deadline: `const USER: BaggageKey<User> = { name: 'user' }`. */
export interface BaggageKey<Value> {
  readonly name: string;
  /** Never set. It ties the key to the type of its value. */
  readonly type?: Value;
}

interface Baggage {
  readonly key: BaggageKey<unknown>;
  readonly value: unknown;
  readonly rest: Baggage | undefined;
}

const nothingToStop = (): void => undefined;

function checked(ms: number): number {
  if (typeof ms !== 'number' || Number.isNaN(ms)) {
    throw new TypeError(`A duration must be a number of milliseconds, not ${String(ms)}`);
  }
  return ms;
}

/**
 * The instant after which nobody wants the answer. It is immutable and on the monotonic clock. Pass it as
 * the first argument, and derive shorter ones for the calls that you make.
 */
export class Deadline {
  /** Never ends. For work that no caller is waiting for. */
  static readonly endless: Deadline = new this(Infinity, [], undefined); // tsc miscompiles `new Deadline` here

  readonly #atMs: number;
  readonly #signals: readonly CancelSignal[];
  readonly #baggage: Baggage | undefined;
  #alarm: Alarm | undefined;

  private constructor(atMs: number, signals: readonly CancelSignal[], baggage: Baggage | undefined) {
    this.#atMs = atMs;
    this.#signals = signals;
    this.#baggage = baggage;
  }

  static after(ms: number): Deadline {
    return Deadline.endless.atMost(ms);
  }

  /**
   * The time that the headers allow, counted from now; endless if they set none, so cap it with `atMost`.
   * @throws {MalformedDeadline}
   */
  static fromHeaders(headers: HeaderSource): Deadline {
    return Deadline.after(readRemainingMs(headers));
  }

  /** As `fromHeaders`, and cancelled if the caller hangs up. Call it on arrival, before any queue. */
  static fromRequest(request: { readonly headers: HeaderSource }, response: ResponseLike): Deadline {
    return Deadline.fromHeaders(request.headers).cancelledBy(hangUpOf(response));
  }

  /** 0 once it is over, and `Infinity` if it is endless. */
  get remainingMs(): number {
    return this.isCancelled ? 0 : Math.max(0, this.#atMs - performance.now());
  }

  /** Whether it has expired or been cancelled. */
  get isOver(): boolean {
    return this.remainingMs === 0;
  }

  get isCancelled(): boolean {
    for (const signal of this.#signals) if (signal.aborted) return true;
    return false;
  }

  /** Ends `ms` from now, or when this one does if that is sooner. */
  atMost(ms: number): Deadline {
    return this.#endingAt(performance.now() + checked(ms));
  }

  /** Ends `ms` before this one, which leaves time for what must follow. */
  reserving(ms: number): Deadline {
    return this.#endingAt(this.#atMs - checked(ms));
  }

  /** Also ends when the signal aborts. */
  cancelledBy(signal: CancelSignal): Deadline {
    return new Deadline(this.#atMs, [...this.#signals, signal], this.#baggage);
  }

  /** An endless deadline with the same baggage, for tidying up that must happen though the caller has left. */
  detached(): Deadline {
    return new Deadline(Infinity, [], this.#baggage);
  }

  /** The same deadline with a request-scoped value, such as a trace span. Derived deadlines keep it. */
  carrying<Value>(key: BaggageKey<Value>, value: Value): Deadline {
    return new Deadline(this.#atMs, this.#signals, { key, value, rest: this.#baggage });
  }

  carried<Value>(key: BaggageKey<Value>): Value | undefined {
    let baggage = this.#baggage;
    while (baggage && baggage.key !== key) baggage = baggage.rest;
    return baggage?.value as Value | undefined;
  }

  /** The time left now, for an outgoing request. Call it again for each attempt. */
  toHeaders(): Record<string, string> {
    return writeRemainingMs(this.remainingMs);
  }

  /** @throws {DeadlineExceeded} */
  throwIfOver(): void {
    if (this.isOver) throw this.#exceeded();
  }

  /** Calls the listener once when it ends, though never before returning. Call the result to stop watching. */
  onOver(listener: (error: DeadlineExceeded) => void): () => void {
    // `Deadline.endless` lives as long as the process, and so would every listener that it kept.
    if (this.#atMs === Infinity && this.#signals.length === 0) return nothingToStop;
    this.#alarm ??= new Alarm(this.#atMs, this.#signals);
    return this.#alarm.listen(() => listener(this.#exceeded()));
  }

  /**
   * Starts the work unless the deadline is over, and rejects the moment it is, even if the work goes on.
   * A rejection therefore means "outcome unknown", not "nothing happened".
   */
  race<Result>(work: () => PromiseLike<Result>, onOver?: (error: DeadlineExceeded) => void): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.throwIfOver();
      const running = Promise.resolve(work());
      const stopWatching = this.onOver((error) => {
        reject(error);
        onOver?.(error);
      });
      running.then(
        (result) => {
          stopWatching();
          resolve(result);
        },
        (error: unknown) => {
          stopWatching();
          // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- the work's own, as it is
          reject(error);
        },
      );
    });
  }

  /** As `race`, and gives the work a signal that aborts when the deadline is over. */
  run<Result>(work: (signal: AbortSignal) => PromiseLike<Result>): Promise<Result> {
    // One controller and one cleared timer: Node 20 can garbage-collect `AbortSignal.timeout` before it fires.
    const controller = new AbortController();
    return this.race(
      () => work(controller.signal),
      (error) => controller.abort(error),
    );
  }

  /** Waits `ms`, or rejects as soon as the deadline is over. */
  async sleep(ms: number): Promise<void> {
    await new Promise((wake) => this.atMost(ms).onOver(wake));
    this.throwIfOver();
  }

  #endingAt(atMs: number): Deadline {
    return atMs < this.#atMs ? new Deadline(atMs, this.#signals, this.#baggage) : this;
  }

  #exceeded(): DeadlineExceeded {
    return new DeadlineExceeded(this.isCancelled ? 'cancelled' : 'expired');
  }
}

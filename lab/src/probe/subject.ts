import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { writtenBudget } from './budget-header.ts';
import { isSuccess, type Answer, type Client, type SendOptions } from './client.ts';
import type { Effects, ProbeFile } from './file.ts';
import { fieldOf, valueOf } from './json.ts';
import { InvalidRun } from './outcome.ts';
import type { Call } from './stand-in.ts';

export interface Variation extends SendOptions {
  /** A new one unless given. `false` sends none. */
  readonly key?: string | false;
  readonly body?: unknown;
  readonly budgetMs?: number;
}

/** The endpoint under test: its sample request, and the count of what that request does. */
export class Subject {
  readonly file: ProbeFile;
  readonly #client: Client;
  readonly #keys = new Set<string>();

  constructor(file: ProbeFile, client: Client) {
    this.file = file;
    this.#client = client;
  }

  /** Every request carries a budget, so that refusing a spent one cannot be mere dislike of the header. */
  send(variation: Variation = {}): Promise<Answer> {
    const { request, keyHeader, deadlineHeader, timeout } = this.file;
    const { key = randomUUID(), body = request.body, budgetMs = timeout, ...options } = variation;
    // A sample copied from a real request has a key of its own, which must not stand in for a missing one.
    const headers = Object.fromEntries(
      Object.entries(request.headers).filter(([name]) => name !== keyHeader),
    );
    if (keyHeader && key) {
      headers[keyHeader] = key;
      this.#keys.add(key);
    }
    if (deadlineHeader) headers[deadlineHeader] = writtenBudget(deadlineHeader, budgetMs);
    return this.#client.send({ ...request, headers, body }, options);
  }

  /** What a call to the dependency carries in the key's header, or else the probe's own key, passed on in its body. */
  keyOf({ headers, body }: Call): string | undefined {
    const own = this.file.keyHeader && headers[this.file.keyHeader];
    return own ? String(own) : [...this.#keys].find((key) => body?.includes(key));
  }

  /** What tells one piece of work from another: `idField`, or else the whole answer. */
  identityOf(answer: Answer): unknown {
    return fieldOf(valueOf(answer.body), this.file.idField);
  }

  /** Does the work, and says how many effects it had. That is `undefined` if the file gives no way to count. */
  async counting<Result>(work: () => Promise<Result>): Promise<[Result, effects: number | undefined]> {
    const { effects, settle } = this.file;
    if (!effects) return [await work(), undefined];
    const before = await this.#read(effects);
    const result = await work();
    await sleep(settle);
    const steps = ((await this.#read(effects)) - before) / effects.step;
    // A balance in decimals does not subtract exactly.
    return [result, Math.round(steps * 1_000) / 1_000 || 0];
  }

  async #read({ url, headers, field }: Effects): Promise<number> {
    const answer = await this.#client.send({ url, headers, method: 'GET' });
    if (!isSuccess(answer)) throw new InvalidRun(`effects.url got ${answer.summary}.`);
    const value = fieldOf(valueOf(answer.body), field);
    if (Array.isArray(value)) return value.length;
    if (typeof value === 'number') return value;
    if (typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value)) return Number(value);
    throw new InvalidRun(
      field === undefined
        ? 'The answer from effects.url is not a number or a list. Name one with effects.field.'
        : `The answer from effects.url has no number or list at ${field}.`,
    );
  }
}

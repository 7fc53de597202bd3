import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import type { Deadline } from '@bcps/deadline';
import { reasonOf, Unavailable } from '@bcps/defences';
import { Pool, type Dispatcher } from 'undici';
import { exchange, type Reply } from './exchange.ts';

interface Replica {
  readonly pool: Pool;
  readonly host: string;
  inFlight: number;
  answeredAtMs: number;
  benchedUntilMs: number;
}

export type Outgoing = Dispatcher.DispatchOptions & { headers: Record<string, string> };

const BENCH_MS = 1_000;
/** A shorter silence says more about the caller's haste than about the replica. */
const MIN_SILENCE_MS = 400;
const LOOKUP_EVERY_MS = 2_000;

/**
 * No `connections` limit: a request queued behind it would ignore its deadline, and the bulkhead is the limit.
 * No timeouts of undici's own either: they fire up to a second late, and the deadline bounds every call.
 */
const POOL_OPTIONS: Pool.Options = {
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveMaxTimeout: 30_000,
  connectTimeout: 1_000,
};

/** Every origin that a URL stands for. Under Compose, one name resolves to all the replicas of a service. */
async function originsOf(url: URL): Promise<string[]> {
  if (isIP(url.hostname.replace(/^\[|\]$/g, ''))) return [url.origin];
  const found = await lookup(url.hostname, { all: true });
  const port = url.port && `:${url.port}`;
  return found.map(
    ({ address, family }) => `${url.protocol}//${family === 6 ? `[${address}]` : address}${port}`,
  );
}

/** Spreads requests over the replicas of one service, and steers round those that are dead or slow. */
export class Replicas {
  readonly #urls: readonly URL[];
  readonly #byOrigin = new Map<string, Replica>();
  #replicas: Replica[] = [];
  #turn = 0;
  #lookup: Promise<void> | undefined;
  #lookupAtMs = -Infinity;

  constructor(urls: readonly string[]) {
    this.#urls = urls.map((url) => new URL(url));
  }

  async send(deadline: Deadline, request: () => Outgoing): Promise<Reply> {
    if (performance.now() > this.#lookupAtMs || this.#replicas.length === 0) {
      const lookingUp = (this.#lookup ??= this.#lookUp());
      if (this.#replicas.length === 0) await deadline.race(() => lookingUp);
    }
    for (let untried = this.#replicas; ;) {
      const replica = this.#choose(untried);
      const outgoing = request();
      outgoing.headers.host = replica.host;
      const sentAtMs = performance.now();
      replica.inFlight++;
      try {
        const reply = await exchange(deadline, replica.pool, outgoing);
        replica.answeredAtMs = performance.now();
        return reply;
      } catch (error) {
        // Once its calls have timed out, a frozen replica looks the least busy, and would get their retries.
        const isSilent = performance.now() - Math.max(sentAtMs, replica.answeredAtMs) > MIN_SILENCE_MS;
        const isUnreachable = reasonOf(error) === 'unreachable';
        if (isSilent || isUnreachable) replica.benchedUntilMs = performance.now() + BENCH_MS;
        if (!isUnreachable) throw error;
        // Nothing was sent, so moving on to another replica is safe for any request, and is not a retry.
        this.#lookupAtMs = -Infinity;
        untried = untried.filter((other) => other !== replica);
        if (untried.length === 0) throw error;
      } finally {
        replica.inFlight--;
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.#replicas.map(({ pool }) => pool.destroy()));
  }

  /** The least busy, taking turns among equals. One that has stopped answering stays busy, and so is avoided. */
  #choose(replicas: readonly Replica[]): Replica {
    const nowMs = performance.now();
    const load = (replica: Replica): number => replica.inFlight + (replica.benchedUntilMs > nowMs ? 1e9 : 0);
    const count = replicas.length;
    let best: Replica | undefined;
    this.#turn++;
    for (let step = 0; step < count; step++) {
      const replica = replicas[(this.#turn + step) % count];
      if (replica && (!best || load(replica) < load(best))) best = replica;
    }
    if (!best) throw new Unavailable('unreachable', { message: `No address for ${this.#urls.join(', ')}` });
    return best;
  }

  async #lookUp(): Promise<void> {
    const hostByOrigin = new Map<string, string>();
    await Promise.allSettled(
      this.#urls.map(async (url) => {
        for (const origin of await originsOf(url)) hostByOrigin.set(origin, url.host);
      }),
    );
    for (const [origin, host] of hostByOrigin) {
      if (this.#byOrigin.has(origin)) continue;
      this.#byOrigin.set(origin, {
        pool: new Pool(origin, POOL_OPTIONS),
        host,
        inFlight: 0,
        answeredAtMs: 0,
        benchedUntilMs: 0,
      });
    }
    for (const [origin, { pool }] of this.#byOrigin) {
      // If DNS itself is down, the addresses that we have are the best there is.
      if (hostByOrigin.size === 0 || hostByOrigin.has(origin)) continue;
      this.#byOrigin.delete(origin);
      pool.close().catch(() => undefined);
    }
    this.#replicas = [...this.#byOrigin.values()];
    this.#lookupAtMs = performance.now() + LOOKUP_EVERY_MS;
    this.#lookup = undefined;
  }
}

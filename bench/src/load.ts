import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Pool } from 'undici';

export interface Answer {
  /** 0 if there was none. */
  readonly status: number;
  readonly text: string;
}

/** As light a client as there is, because it shares the processor with what it measures. */
export class Client {
  readonly #pool: Pool;

  constructor(url: string) {
    this.#pool = new Pool(url, { headersTimeout: 5_000 });
  }

  post(path: string, body?: object, key = 'none'): Promise<Answer> {
    const headers = { 'content-type': 'application/json', 'idempotency-key': key };
    return new Promise((resolve) => {
      const answer = { status: 0, text: '' };
      this.#pool.dispatch(
        { method: 'POST', path, headers, body: body ? JSON.stringify(body) : null },
        {
          onRequestStart: () => undefined,
          onResponseStart: (_controller, status) => void (answer.status = status),
          onResponseData: (_controller, chunk) => void (answer.text += chunk.toString()),
          onResponseEnd: () => resolve(answer),
          onResponseError: () => resolve({ status: 0, text: '' }),
        },
      );
    });
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }
}

/** One call. It resolves to whether it succeeded. */
export type Call = () => Promise<boolean>;

export const freshKeys = (): (() => string) => {
  const prefix = randomBytes(6).toString('hex');
  let count = 0;
  return () => `${prefix}-${count++}`;
};

/** Payments from a thousand terminals, with the cards in turn. */
export function payments(gateway: Client, cardIds: readonly string[]): Call {
  const nextKey = freshKeys();
  let count = 0;
  return async () => {
    const purchase = {
      terminalId: `shop-${++count % 1_000}`,
      cardId: cardIds[count % cardIds.length],
      amountCents: 100,
    };
    return (await gateway.post('/payments', purchase, nextKey())).text.includes('"approved"');
  };
}

export interface Tally {
  /** Successes a second. */
  readonly rate: number;
  readonly sent: number;
  /** Of each success: when it ended, counted from the start, and how long it took. */
  readonly successes: readonly { atMs: number; tookMs: number }[];
}

async function tally(
  durationMs: number,
  call: Call,
  drive: (send: () => Promise<void>, elapsedMs: () => number) => Promise<unknown>,
): Promise<Tally> {
  const startMs = performance.now();
  const elapsedMs = (): number => performance.now() - startMs;
  const successes: { atMs: number; tookMs: number }[] = [];
  let sent = 0;
  await drive(async () => {
    const sentAtMs = elapsedMs();
    sent++;
    if (await call()) successes.push({ atMs: elapsedMs(), tookMs: elapsedMs() - sentAtMs });
  }, elapsedMs);
  return { rate: rateBetween(successes, 0, durationMs), sent, successes };
}

export const rateBetween = (successes: Tally['successes'], fromMs: number, untilMs: number): number =>
  (successes.filter(({ atMs }) => atMs >= fromMs && atMs < untilMs).length * 1_000) / (untilMs - fromMs);

/** Each caller sends its next call when it has the answer to its last. This finds the peak. */
export function closedLoop(call: Call, callers: number, durationMs: number): Promise<Tally> {
  return tally(durationMs, call, (send, elapsedMs) =>
    Promise.all(
      Array.from({ length: callers }, async () => {
        while (elapsedMs() < durationMs) await send();
      }),
    ),
  );
}

/** Calls are sent at the rate whatever becomes of them. This shows a collapse, which a closed loop hides. */
export function openLoop(call: Call, perSecond: number, durationMs: number): Promise<Tally> {
  return tally(durationMs, call, async (send, elapsedMs) => {
    const underWay: Promise<void>[] = [];
    while (elapsedMs() < durationMs) {
      const due = (elapsedMs() * perSecond) / 1_000;
      while (underWay.length < due) underWay.push(send());
      await sleep(2);
    }
    await Promise.all(underWay);
  });
}

export interface Request {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly url: string;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  /** The caller hangs up after this long. */
  readonly timeoutMs: number;
  /** Groups requests in k6's metrics. */
  readonly name: string;
}

export interface Reply {
  /** 0 if no answer came. */
  readonly status: number;
  readonly body: string;
  readonly retryAfterMs: number;
}

/** Sends one request and never rejects. It is all that differs between k6 and Node. */
export type Wire = (request: Request) => Promise<Reply>;

export const sleep = (ms: number): Promise<void> => new Promise((wake) => setTimeout(wake, Math.max(0, ms)));

export const retryAfterMsOf = (header: unknown): number => Number(header) * 1_000 || 0;

/** For calls that have to work, such as those to the lab. It throws on anything but a 2xx. */
export async function ask<Answer>(
  wire: Wire,
  method: Request['method'],
  url: string,
  body?: unknown,
): Promise<Answer> {
  const reply = await wire({ method, url, body, timeoutMs: 180_000, name: 'set-up' });
  if (reply.status >= 200 && reply.status < 300) return JSON.parse(reply.body) as Answer;
  if (reply.status === 0) throw new Error(`Nothing answers at ${url}. Is the bank running?`);
  throw new Error(`${method} ${url} answered ${reply.status}: ${reply.body}`);
}

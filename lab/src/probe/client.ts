import { request as overHttp, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { request as overHttps } from 'node:https';
import type { LookupFunction } from 'node:net';
import { Deadline } from '@bcps/deadline';
import { hostOf, type Admitted } from './loopback.ts';
import { InvalidRun } from './outcome.ts';

export const MAX_REQUESTS = 100;
const MAX_BODY_BYTES = 1024 * 1024;

export interface Outgoing {
  readonly url: string;
  readonly method: string;
  readonly headers: IncomingHttpHeaders;
  readonly body?: unknown;
}

export interface Answer {
  /** 0 if none could be read, and then `summary` says why. */
  readonly status: number;
  readonly summary: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface SendOptions {
  /** Its end closes the connection. */
  readonly deadline?: Deadline;
  /** Closes the connection as soon as the answer starts to arrive. */
  readonly isDropped?: boolean;
}

export const isSuccess = ({ status }: Answer): boolean => status >= 200 && status < 300;

/** The query and any password are left out: they may be secret. */
export const shownUrl = (url: string): string => new URL(url).origin + new URL(url).pathname;

export async function readBounded(message: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of message as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw Object.assign(new Error('Too large'), { code: 'over 1 MB' });
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function encoded(body: unknown): { bytes: Buffer; headers: IncomingHttpHeaders } {
  if (body === undefined) return { bytes: Buffer.alloc(0), headers: {} };
  if (Buffer.isBuffer(body)) return { bytes: body, headers: {} };
  const bytes = Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
  return { bytes, headers: { 'content-type': 'application/json' } };
}

/** The length is worked out again for each body, and how a connection is used is up to each end of it. */
export function withoutFraming(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const framing = ['content-length', 'transfer-encoding', 'connection', 'keep-alive', 'expect', 'upgrade'];
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !framing.includes(name)));
}

/** The only way out of the probe. Each request has its own connection, and no redirect or proxy is followed. */
export class Client {
  readonly #admitted: Admitted;
  readonly #timeoutMs: number;
  #sent = 0;

  constructor(admitted: Admitted, timeoutMs: number) {
    this.#admitted = admitted;
    this.#timeoutMs = timeoutMs;
  }

  get sent(): number {
    return this.#sent;
  }

  async send(outgoing: Outgoing, options: SendOptions = {}): Promise<Answer> {
    const { deadline = Deadline.after(this.#timeoutMs), isDropped = false } = options;
    const lookup = this.#lookupFor(outgoing.url);
    if (this.#sent >= MAX_REQUESTS)
      throw new InvalidRun(`The limit of ${MAX_REQUESTS} requests was reached.`);
    this.#sent += 1;
    try {
      return await deadline.run(async (signal) => {
        const incoming = await open(outgoing, lookup, signal);
        const { statusCode: status = 0, headers } = incoming;
        if (isDropped) incoming.destroy();
        const body = isDropped ? Buffer.alloc(0) : await readBounded(incoming);
        return { status, summary: String(status), headers, body };
      });
    } catch (error) {
      const { code = 'unreadable' } = error as NodeJS.ErrnoException;
      const summary = deadline.isOver ? 'no answer in time' : `no usable answer (${code})`;
      return { status: 0, summary, headers: {}, body: Buffer.alloc(0) };
    }
  }

  #lookupFor(url: string): LookupFunction {
    const [first, ...others] = this.#admitted.get(hostOf(url)) ?? [];
    if (!first) throw new InvalidRun(`The host ${hostOf(url)} is not in the file.`);
    return (_host, { all }, found) =>
      process.nextTick(() =>
        all ? found(null, [first, ...others]) : found(null, first.address, first.family),
      );
  }
}

function open(outgoing: Outgoing, lookup: LookupFunction, signal: AbortSignal): Promise<IncomingMessage> {
  const url = new URL(outgoing.url);
  const { bytes, headers: implied } = encoded(outgoing.body);
  const length = bytes.length > 0 && { 'content-length': bytes.length };
  const headers = { ...implied, ...withoutFraming(outgoing.headers), ...length };
  const request = url.protocol === 'https:' ? overHttps : overHttp;
  return new Promise((resolve, reject) => {
    request(url, { method: outgoing.method, headers, agent: false, lookup, signal }, resolve)
      .on('error', reject)
      .end(bytes);
  });
}

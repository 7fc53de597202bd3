import type { Request } from '../../k6/lib/wire.ts';
import { openWire } from './node-wire.ts';
import { UsageError } from './usage-error.ts';

export const DEFAULT_LAB_URL = 'http://127.0.0.1:4700';

/** JSON over HTTP to a running lab, or to one of its services, for the command line. */
export class LabClient {
  readonly url: string;
  readonly #connection = openWire();

  constructor(url: string) {
    if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol)) {
      throw new UsageError(`--lab must be a URL such as ${DEFAULT_LAB_URL}, not ${JSON.stringify(url)}`);
    }
    this.url = new URL(url).origin;
  }

  /** A 4xx is the user's mistake, and the problem's `detail` says which. */
  async ask<Answer>(method: Request['method'], path: string, body?: unknown): Promise<Answer> {
    const reply = await this.#connection.wire({
      method,
      url: this.url + path,
      body,
      timeoutMs: 180_000,
      name: path,
    });
    if (reply.status === 0)
      throw new UsageError(
        `Nothing answers at ${this.url}. Start a bank with \`bcps up\`, or pass --lab URL`,
      );
    let answer: unknown;
    try {
      answer = JSON.parse(reply.body);
    } catch {
      throw new UsageError(`What answers at ${this.url} is not a BCPS Bank lab`);
    }
    if (reply.status < 300) return answer as Answer;
    const { detail = `${method} ${path} answered ${reply.status}` } = (answer ?? {}) as { detail?: string };
    throw reply.status < 500 ? new UsageError(detail) : new Error(detail);
  }

  close(): Promise<void> {
    return this.#connection.close();
  }
}

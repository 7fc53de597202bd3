import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listen } from '@bcps/runtime';
import { Agent } from 'undici';
import type { Background } from './background.ts';
import type { Network } from './network.ts';
import type { Tally } from './tally.ts';

export interface Detour {
  readonly url: string;
  /** The replicas that it passes requests to, in turn. */
  leadTo(urls: readonly string[]): void;
  close(): Promise<void>;
}

/** What Cuentas answers to a request for a hold whose release got there first. */
const isTombstone = (body: string): boolean => body.includes('"accountId":null');

/**
 * One more address for a service, behind a bad network. Its callers take it for a third replica, so the rest of
 * their traffic still meets real refused connections and real hang-ups, and costs no extra hop.
 * It never passes on a hang-up: the request goes on with the time left that it stated when it was sent.
 */
export async function openDetour(network: Network, tally: Tally, background: Background): Promise<Detour> {
  const agent = new Agent({ headersTimeout: 10_000, bodyTimeout: 10_000 });
  let origins: readonly string[] = [];
  let turn = 0;

  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = 'GET', url: path = '/', headers } = request;
    const sent = await buffer(request);
    const reply = await network(async () => {
      try {
        const origin = origins[turn++ % origins.length] ?? '';
        const answer = await agent.request({ origin, path, method, headers, body: sent });
        const body = await answer.body.text();
        if (method === 'PUT' && isTombstone(body)) tally.holdsAfterRelease++;
        return { status: answer.statusCode, headers: answer.headers, body };
      } catch {
        return { status: 0, headers: {}, body: '' };
      }
    });
    if (reply?.status === 0) response.destroy();
    else if (reply) response.writeHead(reply.status, reply.headers).end(reply.body);
  }

  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) =>
    background.add(relay(request, response).catch(() => response.destroy())),
  );
  return {
    url: `http://127.0.0.1:${await listen(server, '127.0.0.1', 0)}`,
    leadTo: (urls) => void (origins = urls),
    close() {
      server.close().closeAllConnections();
      return agent.destroy();
    },
  };
}

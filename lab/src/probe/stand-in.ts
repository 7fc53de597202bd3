import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../usage-error.ts';
import { encoded, readBounded, withoutFraming, type Client } from './client.ts';
import type { Dependency } from './file.ts';

/** `lingering` answers a little late, so that copies of a request overlap. `silent` never answers. */
export type Behaviour = 'healthy' | 'lingering' | 'failing' | 'silent';

export interface Call {
  readonly method: string | undefined;
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  /** Once it has been read. */
  body?: Buffer;
  /** Until it is answered, or the caller hangs up. */
  isOpen: boolean;
}

export interface StandIn {
  /** Since the last change of behaviour. */
  readonly calls: readonly Call[];
  /** Behaves so from now on. The list grows as calls arrive, until the next change. */
  behave(behaviour: Behaviour, onCall?: () => void): readonly Call[];
  close(): Promise<void>;
}

const LINGER_MS = 150;
/** A service that retries for ever must not fill the memory. */
export const MAX_CALLS = 100;

/** Plays the service's dependency on loopback, and notes how it is called. */
export async function serveStandIn(dependency: Dependency, client: Client): Promise<StandIn> {
  const { port, path, reply, forwardTo } = dependency;
  let scene: { behaviour: Behaviour; calls: Call[]; onCall?: (() => void) | undefined } = {
    behaviour: 'healthy',
    calls: [],
  };

  async function answerWell(request: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    if (forwardTo === undefined) {
      const { bytes, headers } = encoded(reply?.body ?? {});
      return void response.writeHead(reply?.status ?? 200, headers).end(bytes);
    }
    const { host, ...headers } = request.headers;
    const url = new URL(forwardTo).origin + (request.url ?? '/');
    const answer = await client.send({ url, method: request.method ?? 'GET', headers, body });
    response.writeHead(answer.status || 502, withoutFraming(answer.headers)).end(answer.body);
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // Anything but a path, joined to `forwardTo`, could name another host.
    if (!request.url?.startsWith('/')) return void response.writeHead(400).end();
    const isWatched = request.url.startsWith(path);
    const behaviour = isWatched ? scene.behaviour : 'healthy';
    const call: Call = { method: request.method, url: request.url, headers: request.headers, isOpen: true };
    if (isWatched && scene.calls.length < MAX_CALLS) {
      response.on('close', () => (call.isOpen = false));
      scene.calls.push(call);
      scene.onCall?.();
    }
    call.body = await readBounded(request);
    if (behaviour === 'silent') return;
    if (behaviour === 'failing') return void response.writeHead(503).end();
    if (behaviour === 'lingering') await sleep(LINGER_MS);
    await answerWell(request, call.body, response);
  }

  const server = createServer((request, response) => {
    handle(request, response).catch(() => response.destroy());
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const { code = 'unknown cause' } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? 'it is in use' : code;
    throw new UsageError(`dependency.port: cannot serve the stand-in on port ${port}: ${cause}`);
  }
  return {
    get calls() {
      return scene.calls;
    },
    behave(behaviour, onCall) {
      scene = { behaviour, calls: [], onCall };
      return scene.calls;
    },
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

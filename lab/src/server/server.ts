import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { Problem, SERVICE_NAMES } from '@bcps/contracts';
import { httpServerFor, listen, problemOf, refuseWebPages, sendProblem } from '@bcps/runtime';
import express, { type ErrorRequestHandler } from 'express';
import { WebSocketServer } from 'ws';
import { z } from 'zod';
import type { Bank } from '../bank/bank.ts';
import { LiveLab } from '../console/live-lab.ts';
import { STREAM_PATH } from '../console/messages.ts';
import { consoleRoutes } from '../console/routes.ts';
import { LINK_PATH } from '../link-messages.ts';
import { UsageError } from '../usage-error.ts';
import { bankRoutes } from './bank-routes.ts';
import { bankNamed } from './banks.ts';
import { confine, page } from './page.ts';
import { runRoutes } from './run-routes.ts';
import { roleOf, type Sharing } from './sharing.ts';

export interface LabServer {
  readonly port: number;
  close(): Promise<void>;
}

export interface LabOptions {
  readonly host: string;
  readonly port: number;
  /** The names that the lab answers to, besides `localhost` and IP addresses. */
  readonly allowedHosts?: readonly string[];
  /** With it, a request from another machine needs one of its tokens. Without it, `host` is the only guard. */
  readonly sharing?: Sharing | undefined;
  /** Hears which bank each host that dials in belongs to, even one that this lab does not have. */
  readonly onDial?: (bank: string) => void;
}

const Identity = z.object({ bank: z.string(), service: z.enum(SERVICE_NAMES), pid: z.coerce.number() });

// Express tells an error handler by its four parameters.
const answerProblem: ErrorRequestHandler = (error, _request, response, _next) => {
  const problem =
    error instanceof UsageError ? new Problem('invalid-request', error.message) : problemOf(error);
  if (problem.type === 'internal-error') console.error(error);
  sendProblem(response, problem);
};

/** The console, the lab's HTTP API, and the door at which the services' hosts dial in. */
export async function serveLab(
  banks: readonly Bank[],
  { host, port, allowedHosts = [], sharing, onDial }: LabOptions,
): Promise<LabServer> {
  const startedAt = new Date();
  let liveLab: LiveLab | undefined;
  const ownHost = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
  const live = (): LiveLab => (liveLab ??= new LiveLab(banks, `http://${ownHost}:${ownPort}`, startedAt));

  const app = express().disable('x-powered-by').disable('etag');
  app.use(confine, (request, _response, next) => {
    refuseWebPages(request, allowedHosts);
    next();
  });
  app.use(page(), (request, _response, next) => {
    // Not every GET: a room full of people asking for the audit would be a load test.
    const isWatching = request.method === 'GET' && /^\/api\/console(\/|$)/.test(request.path);
    if (roleOf(request, sharing) === 'viewer' && !isWatching)
      throw new Problem('forbidden', 'This link is for watching only');
    next();
  });
  app.use(express.json({ limit: '512kb', type: ['json', 'application/merge-patch+json'] }));
  app.get('/healthz', (_request, response) => response.json({ status: 'alive' }));
  app.use(bankRoutes(banks), runRoutes(banks));
  app.use('/api/console', consoleRoutes(live));
  app.use(() => {
    throw new Problem('not-found', 'There is no such path');
  });
  app.use(answerProblem);

  const links = new WebSocketServer({ noServer: true, maxPayload: 16 * 2 ** 20 });
  const pages = new WebSocketServer({ noServer: true, maxPayload: 1_024 });
  const server = httpServerFor(app);
  server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    try {
      refuseWebPages(request, allowedHosts);
      const url = new URL(request.url ?? '', 'http://lab');
      const role = roleOf(request, sharing, url.searchParams.get('token') ?? undefined);
      if (url.pathname === STREAM_PATH) {
        pages.handleUpgrade(request, socket, head, (stream) => live().admit(stream, role !== 'viewer'));
        return;
      }
      // A browser always names its origin, and a host never does.
      if (url.pathname !== LINK_PATH || request.headers.origin || role !== 'owner')
        throw new Problem('forbidden', 'Not a host');
      const identity = Identity.parse(Object.fromEntries(url.searchParams));
      onDial?.(identity.bank);
      const bank = bankNamed(banks, identity.bank);
      links.handleUpgrade(request, socket, head, (link) => bank.attach(link, identity));
    } catch {
      socket.on('error', () => undefined).end('HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n');
    }
  });

  const ownPort = await listen(server, host, port);
  return {
    port: ownPort,
    async close() {
      await liveLab?.close();
      await new Promise<void>((resolve) => {
        for (const socket of [...links.clients, ...pages.clients]) socket.terminate();
        server.close(() => resolve());
        server.closeAllConnections();
      });
    },
  };
}

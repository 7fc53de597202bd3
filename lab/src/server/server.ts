import { createServer, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { Problem, SERVICE_NAMES } from '@bcps/contracts';
import { listen, problemOf, sendProblem } from '@bcps/runtime';
import express, { type ErrorRequestHandler } from 'express';
import { WebSocketServer } from 'ws';
import { z } from 'zod';
import type { Bank } from '../bank/bank.ts';
import { LINK_PATH } from '../link-messages.ts';
import { UsageError } from '../usage-error.ts';
import { refuseStrangers } from './access.ts';
import { bankRoutes } from './bank-routes.ts';
import { bankNamed } from './banks.ts';
import { runRoutes } from './run-routes.ts';

export interface LabServer {
  readonly port: number;
  close(): Promise<void>;
}

export interface LabOptions {
  readonly host: string;
  readonly port: number;
  /** The names that the lab answers to, besides `localhost` and IP addresses. */
  readonly allowedHosts?: readonly string[];
}

const Identity = z.object({ bank: z.string(), service: z.enum(SERVICE_NAMES), pid: z.coerce.number() });

// Express tells an error handler by its four parameters.
const answerProblem: ErrorRequestHandler = (error, _request, response, _next) => {
  const problem =
    error instanceof UsageError ? new Problem('invalid-request', error.message) : problemOf(error);
  if (problem.type === 'internal-error') console.error(error);
  sendProblem(response, problem);
};

/** The lab's HTTP API, and the door at which the services' hosts dial in. */
export async function serveLab(
  banks: readonly Bank[],
  { host, port, allowedHosts = [] }: LabOptions,
): Promise<LabServer> {
  const app = express().disable('x-powered-by').disable('etag');
  app.use((request, _response, next) => {
    refuseStrangers(request, allowedHosts);
    next();
  });
  app.use(express.json({ limit: '512kb', type: ['json', 'application/merge-patch+json'] }));
  app.get('/healthz', (_request, response) => response.json({ status: 'alive' }));
  app.use(bankRoutes(banks), runRoutes(banks));
  app.use(() => {
    throw new Problem('not-found', 'There is no such path');
  });
  app.use(answerProblem);

  const links = new WebSocketServer({ noServer: true, maxPayload: 16 * 2 ** 20 });
  const server = createServer(app).on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    try {
      refuseStrangers(request, allowedHosts);
      const url = new URL(request.url ?? '', 'http://lab');
      // A browser always names its origin, and a host never does.
      if (url.pathname !== LINK_PATH || request.headers.origin) throw new Problem('forbidden', 'Not a host');
      const identity = Identity.parse(Object.fromEntries(url.searchParams));
      const bank = bankNamed(banks, identity.bank);
      links.handleUpgrade(request, socket, head, (link) => bank.attach(link, identity));
    } catch {
      socket.on('error', () => undefined).end('HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n');
    }
  });

  return {
    port: await listen(server, host, port),
    close: () =>
      new Promise((resolve) => {
        for (const link of links.clients) link.terminate();
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

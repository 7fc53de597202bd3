import type { ServerResponse } from 'node:http';
import { openApiOf, Problem, type ServiceName } from '@bcps/contracts';
import { Deadline } from '@bcps/deadline';
import express, { type ErrorRequestHandler, type Express } from 'express';
import type { Config } from '../config.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { refuseWebPages } from './browser-guard.ts';
import { handlerFor, type Readiness } from './handler.ts';
import { httpServerFor } from './http-server.ts';
import { listen } from './listen.ts';
import { problemOf, sendProblem } from './problems.ts';
import type { Route } from './route.ts';
import { sendJson } from './send-json.ts';

export interface Serving {
  readonly url: string;
  /** Stops listening, and resolves when the requests under way have been answered. */
  drain(): Promise<void>;
}

/** Longer than any caller waits, and shorter than the 10 s that Docker allows before it kills. */
const DRAIN_LIMIT_MS = 8_000;

function refuseTheRest(app: Express, routes: readonly Route[]): void {
  for (const path of new Set(routes.map(({ endpoint }) => endpoint.path))) {
    const methods = routes
      .filter(({ endpoint }) => endpoint.path === path)
      .map(({ endpoint }) => endpoint.method);
    app.all(path, (_request, response) => {
      response.setHeader('allow', methods.join(', '));
      throw new Problem('method-not-allowed', `${path} takes ${methods.join(' or ')}`);
    });
  }
  app.use(() => {
    throw new Problem('not-found', 'There is no such path; /openapi.json lists them');
  });
  // Express tells an error handler by its four parameters.
  const answer: ErrorRequestHandler = (error, _request, response, _next) =>
    sendProblem(response, problemOf(error));
  app.use(answer);
}

export async function serve(
  name: ServiceName,
  routes: readonly Route[],
  config: Config,
  telemetry: Telemetry,
  readiness: Readiness,
): Promise<Serving> {
  // Strict, or `/transfers/` with an empty id would answer with the list of everyone's.
  const app = express().disable('x-powered-by').enable('strict routing');
  const allowedHosts = [name, ...config.allowedHosts];
  const working = new Set<ServerResponse>();
  let isDraining = false;

  app.use((request, response, next) => {
    if (isDraining) response.shouldKeepAlive = false;
    refuseWebPages(request, allowedHosts);
    next();
  });
  for (const route of routes) {
    const method = route.endpoint.method.toLowerCase() as Lowercase<typeof route.endpoint.method>;
    app[method](route.endpoint.path, handlerFor(route, telemetry, readiness, working));
  }

  // These four pass through no defence and take no slot, so they answer when the service is saturated.
  let openApi: object | undefined;
  const endpoints = routes.map(({ endpoint }) => endpoint);
  app.get('/openapi.json', (_request, response) =>
    sendJson(response, 200, (openApi ??= openApiOf(name, endpoints))),
  );
  app.get('/healthz', (_request, response) => sendJson(response, 200, { status: 'alive' }));
  app.get('/readyz', async (_request, response) => {
    if (!(await readiness.isHealthy()))
      throw new Problem('unavailable', `${name} is stopping or has no Postgres`);
    sendJson(response, 200, { status: 'ready' });
  });
  app.get('/metrics', async (_request, response) => {
    response.type('text/plain; version=0.0.4').end(await telemetry.metrics.toPrometheus());
  });
  refuseTheRest(app, routes);

  const server = httpServerFor(app);
  const port = await listen(server, config.host, config.port);
  return {
    url: `http://${config.host.includes(':') ? `[${config.host}]` : config.host}:${port}`,
    async drain() {
      isDraining = true;
      for (const response of working) response.shouldKeepAlive = false;
      server.close();
      // Work whose caller has left has no socket for `close` to wait on, but must still reach its commit.
      const limit = Deadline.after(DRAIN_LIMIT_MS);
      do await Deadline.endless.sleep(10);
      while (working.size > 0 && !limit.isOver);
      server.closeAllConnections();
    },
  };
}

import type { ServerResponse } from 'node:http';
import { Deadline } from '@bcps/deadline';
import type { RequestHandler } from 'express';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { problemOf, sendProblem } from './problems.ts';
import { readInput } from './read-input.ts';
import { RESPONSE, type Route } from './route.ts';
import { sendJson } from './send-json.ts';

export interface Readiness {
  /** Nothing once the service has started. Before that, a promise that waits a moment and then refuses. */
  whenStarted(deadline: Deadline): Promise<void> | undefined;
  isHealthy(): Promise<boolean>;
}

/** The life of one request: read its deadline, validate it, do the work, answer. */
export function handlerFor(
  { endpoint, handle }: Route,
  telemetry: Telemetry,
  readiness: Readiness,
  working: Set<ServerResponse>,
): RequestHandler {
  const name = `${endpoint.method} ${endpoint.path}`;

  return async (request, response) => {
    // First of all, so that the time taken by a slow body or a queue counts against the caller's budget.
    const arrived = Deadline.fromRequest(request, response).carrying(RESPONSE, response);
    const visit = telemetry.arrive(name, arrived, request, response);
    working.add(response);
    try {
      const input = await readInput(endpoint, request, response);
      const starting = readiness.whenStarted(visit.deadline);
      if (starting) await starting;

      const { isReplay, ...output } = await handle(visit.deadline, input as never);
      if (isReplay) response.setHeader('idempotent-replayed', 'true');
      sendJson(response, endpoint.isUnfinished?.(output) ? 202 : endpoint.status, output);
      visit.answered(output);
    } catch (error) {
      const problem = problemOf(error);
      sendProblem(response, problem);
      visit.failed(problem, error);
    } finally {
      working.delete(response);
    }
  };
}

import { Problem, ProblemDocument, problemUri, type Endpoint, type Replayable } from '@bcps/contracts';
import { reasonOfStatus, Unavailable, type Reason } from '@bcps/defences';
import type { Reply } from './exchange.ts';
import type { Outgoing } from './replicas.ts';

/** Turns an endpoint's flat input back into a path, headers and a body or query. */
export function requestOf(
  endpoint: Endpoint,
  input: Record<string, unknown>,
  headers: Outgoing['headers'],
): Outgoing {
  const { method, params, fields } = endpoint;
  const path = params
    ? endpoint.path.replace(/:(\w+)/g, (_match, name: string) => encodeURIComponent(String(input[name])))
    : endpoint.path;
  if (endpoint.isKeyed) headers['idempotency-key'] = JSON.stringify(input.idempotencyKey);
  if (!fields) return { method, path, headers };

  const values: Record<string, unknown> = {};
  for (const name in fields.shape) if (input[name] !== undefined) values[name] = input[name];
  if (method === 'GET') return { method, path, headers, query: values };
  headers['content-type'] = 'application/json';
  return { method, path, headers, body: JSON.stringify(values) };
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterMsOf({ headers }: Reply): number | undefined {
  const value = headers['retry-after'];
  if (typeof value !== 'string') return undefined;
  const ms = /^\d+$/.test(value) ? Number(value) * 1_000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/**
 * A service that sheds load, stops when its caller's time is up or finds one row locked is working as designed.
 * These keep their reason on this side, so that they do not open a breaker on it.
 */
const REFUSALS: readonly Reason[] = ['bulkhead-full', 'overloaded', 'circuit-open', 'deadline', 'contention'];

function failureOf(endpoint: Endpoint, reply: Reply): Error {
  const problem = ProblemDocument.safeParse(jsonOf(reply.text)).data;
  const answer = endpoint.problems.find((type) => problemUri(type) === problem?.type);
  if (answer) return new Problem(answer, problem?.detail ?? '');

  return new Unavailable(
    REFUSALS.find((reason) => reason === problem?.reason) ?? reasonOfStatus(reply.status),
    {
      message: `${endpoint.method} ${endpoint.path} answered ${reply.status} ${problem?.detail ?? ''}`.trim(),
      retryAfterMs: retryAfterMsOf(reply),
      wasRetried: problem?.wasRetried,
    },
  );
}

export function outputOf<Output extends object>(
  endpoint: Endpoint<never, Output>,
  reply: Reply,
): Replayable<Output> {
  if (reply.status >= 400) throw failureOf(endpoint, reply);
  const result = endpoint.output.safeParse(jsonOf(reply.text));
  if (!result.success) {
    const message = `The answer to ${endpoint.method} ${endpoint.path} is not what the contract says`;
    throw new Unavailable('bad-reply', { message, cause: result.error });
  }
  return reply.headers['idempotent-replayed'] ? { ...result.data, isReplay: true } : result.data;
}

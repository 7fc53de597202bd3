import type { ServerResponse } from 'node:http';
import { Problem, type ProblemType } from '@bcps/contracts';
import { MalformedDeadline } from '@bcps/deadline';
import { reasonOf, Unavailable, type Reason } from '@bcps/defences';
import { sendJson } from './send-json.ts';

const PROBLEM_BY_REASON: Readonly<Record<Reason, ProblemType>> = {
  timeout: 'outcome-unknown',
  'connection-lost': 'outcome-unknown',
  'server-error': 'outcome-unknown',
  unreachable: 'unavailable',
  throttled: 'unavailable',
  contention: 'unavailable',
  'circuit-open': 'unavailable',
  'bulkhead-full': 'unavailable',
  overloaded: 'unavailable',
  'in-progress': 'in-progress',
  'rate-limited': 'rate-limited',
  deadline: 'deadline-exceeded',
  rejected: 'bad-dependency',
  'bad-reply': 'bad-dependency',
  unexpected: 'internal-error',
};

/** Express and its body parser mark what is the caller's fault with a 4xx `status`. */
function problemOfExpress(error: unknown): Problem | undefined {
  const {
    status,
    message = '',
    limit,
  } = (error ?? {}) as { status?: unknown; message?: string; limit?: number };
  if (status === 413) return new Problem('too-large', `The body may have at most ${String(limit)} bytes`);
  if (status === 415) return new Problem('not-json', message);
  return status === 400 ? new Problem('invalid-request', message) : undefined;
}

/** What to tell the caller about anything thrown. A cause's own words stay in the log: they may name our insides. */
export function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof MalformedDeadline) return new Problem('malformed-deadline', error.message);
  const callersFault = problemOfExpress(error);
  if (callersFault) return callersFault;

  const reason = reasonOf(error);
  const failure = error instanceof Unavailable ? error : undefined;
  return new Problem(PROBLEM_BY_REASON[reason], `The request was not completed: ${reason}`, {
    reason,
    // Never 0, which would invite the caller straight back.
    retryAfterMs: Math.max(1_000, failure?.retryAfterMs ?? 0),
    ...(failure?.wasRetried && { wasRetried: true }),
  });
}

export function sendProblem(response: ServerResponse, { document, retryAfterMs }: Problem): void {
  if (response.headersSent) return void response.destroy();
  if (document.status === 429 || document.status === 503) {
    response.setHeader('retry-after', Math.ceil((retryAfterMs ?? 1_000) / 1_000));
  }
  sendJson(response, document.status, document, 'application/problem+json');
}

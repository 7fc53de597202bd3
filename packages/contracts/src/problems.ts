import { z } from 'zod';

const problem = (status: number, isTransient: boolean, title: string): ProblemKind => ({
  status,
  isTransient,
  title,
});

interface ProblemKind {
  readonly status: number;
  readonly isTransient: boolean;
  readonly title: string;
}

/** Every error that a service can answer. */
export const PROBLEMS = {
  'invalid-request': problem(400, false, 'The request is not valid'),
  'missing-idempotency-key': problem(400, false, 'The Idempotency-Key header is required'),
  'malformed-deadline': problem(400, false, 'The deadline header cannot be read'),
  forbidden: problem(403, false, 'Not allowed from here'),
  'not-found': problem(404, false, 'Not found'),
  'method-not-allowed': problem(405, false, 'Method not allowed'),
  'request-timeout': problem(408, true, 'The request took too long to arrive'),
  'in-progress': problem(409, true, 'A request with this key is still running'),
  conflict: problem(409, false, 'Not possible in the current state'),
  'too-large': problem(413, false, 'The request is too large'),
  'not-json': problem(415, false, 'The body must be JSON'),
  'key-reused': problem(422, false, 'This key was used for a different request'),
  'unknown-account': problem(422, false, 'There is no such account'),
  'rate-limited': problem(429, true, 'Too many requests'),
  'internal-error': problem(500, false, 'Something went wrong on our side'),
  'bad-dependency': problem(502, false, 'A dependency gave an answer that cannot be used'),
  unavailable: problem(503, true, 'Unavailable for now'),
  'outcome-unknown': problem(503, true, 'The outcome is unknown; repeat the request or reverse it'),
  'deadline-exceeded': problem(504, true, 'The deadline passed'),
} as const;

export type ProblemType = keyof typeof PROBLEMS;

export const problemUri = (type: ProblemType): string => `urn:bcps:problem:${type}`;

/** RFC 9457. */
export const ProblemDocument = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string().optional(),
  isTransient: z.boolean().describe('Whether the same request may succeed later'),
  reason: z.string().optional().describe('Which failure or which defence caused it'),
  wasRetried: z.boolean().optional().describe('It has been retried already, so a service above should not'),
});
export type ProblemDocument = z.infer<typeof ProblemDocument>;

export interface ProblemExtras {
  readonly status?: number;
  readonly isTransient?: boolean;
  readonly reason?: string;
  readonly wasRetried?: boolean;
  readonly retryAfterMs?: number | undefined;
}

/** Thrown to answer with a problem document. */
export class Problem extends Error {
  override readonly name = 'Problem';
  readonly type: ProblemType;
  readonly document: ProblemDocument;
  readonly retryAfterMs: number | undefined;

  constructor(type: ProblemType, detail: string, { retryAfterMs, ...extras }: ProblemExtras = {}) {
    super(detail);
    this.type = type;
    this.document = { type: problemUri(type), ...PROBLEMS[type], detail, ...extras };
    this.retryAfterMs = retryAfterMs;
  }
}

/** The value, or a 404 that names what was looked for. */
export function found<Value>(value: Value | null | undefined, what: string, id: string): Value {
  if (value === null || value === undefined) throw new Problem('not-found', `There is no ${what} ${id}`);
  return value;
}

import { DeadlineExceeded } from '@bcps/deadline';

export interface Traits {
  /** It may well be gone in a moment, so whoever started the work can try again. */
  readonly isTransient: boolean;
  /** An automatic retry may help. Never for a defence's own refusal: repeating it adds the load it sheds. */
  readonly isRetried: boolean;
  /** The other side may have done the work, so only an idempotent call can be repeated. */
  readonly mayHaveRun: boolean;
  /** It says that the dependency is unwell, so it counts against a breaker. */
  readonly isUnhealthy: boolean;
}

const traits = (transient: 0 | 1, retried: 0 | 1, mayHaveRun: 0 | 1, unhealthy: 0 | 1): Traits => ({
  isTransient: !!transient,
  isRetried: !!retried,
  mayHaveRun: !!mayHaveRun,
  isUnhealthy: !!unhealthy,
});

/** Every way in which a call can fail, and what follows from it. */
// prettier-ignore
export const FAILURES = {
  //                      transient  retried  may have run  unhealthy
  'timeout':           traits(1,        1,         1,           1), // this attempt's own time ran out
  'unreachable':       traits(1,        1,         0,           1), // no connection, so nothing was sent
  'connection-lost':   traits(1,        1,         1,           1),
  'server-error':      traits(1,        1,         1,           1), // 408, 500, 502, 503, 504
  'throttled':         traits(1,        1,         0,           0), // 429: well, but not for this caller now
  'in-progress':       traits(1,        1,         1,           0), // an earlier copy is still running
  'contention':        traits(1,        1,         0,           0), // Postgres rolled it back: locks, deadlock
  'deadline':          traits(1,        0,         1,           0), // the caller's time ran out, or it left
  'circuit-open':      traits(1,        0,         0,           0),
  'bulkhead-full':     traits(1,        0,         0,           0),
  'rate-limited':      traits(1,        0,         0,           0),
  'overloaded':        traits(1,        0,         0,           0),
  'rejected':          traits(0,        0,         0,           0), // other 4xx: the request itself is wrong
  'bad-reply':         traits(0,        0,         1,           1), // 501, or an answer that cannot be read
  'unexpected':        traits(0,        0,         1,           0), // anything else: most likely our own bug
} as const;

export type Reason = keyof typeof FAILURES;

/** Codes from Node, undici and Postgres. A code of two characters is a whole SQLSTATE class. */
const REASON_BY_CODE: Readonly<Record<string, Reason>> = {
  ECONNREFUSED: 'unreachable',
  EHOSTUNREACH: 'unreachable',
  ENETUNREACH: 'unreachable',
  ENOTFOUND: 'unreachable',
  EAI_AGAIN: 'unreachable',
  UND_ERR_CONNECT_TIMEOUT: 'unreachable',
  ECONNRESET: 'connection-lost',
  EPIPE: 'connection-lost',
  UND_ERR_SOCKET: 'connection-lost',
  ETIMEDOUT: 'timeout',
  UND_ERR_HEADERS_TIMEOUT: 'timeout',
  UND_ERR_BODY_TIMEOUT: 'timeout',
  '08': 'connection-lost', // connection_exception
  '53': 'server-error', // insufficient_resources
  '53300': 'unreachable', // too_many_connections
  '40001': 'contention', // serialization_failure
  '40P01': 'contention', // deadlock_detected
  '55P03': 'contention', // lock_not_available
  '57014': 'timeout', // query_canceled
  '57P01': 'connection-lost', // admin_shutdown
  '57P02': 'connection-lost', // crash_shutdown
  '57P03': 'unreachable', // cannot_connect_now
};

export interface FailureDetails {
  readonly message?: string;
  readonly cause?: unknown;
  /** The least time to wait before trying again, as in `Retry-After`. */
  readonly retryAfterMs?: number | undefined;
  /** A layer further down has already dealt with retrying this failure. */
  readonly wasRetried?: boolean | undefined;
}

/** There is no answer. An answer of "no" is a value, and is never thrown. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';
  readonly reason: Reason;
  readonly retryAfterMs: number | undefined;
  readonly wasRetried: boolean;

  constructor(reason: Reason, details: FailureDetails = {}) {
    super(details.message ?? reason, details.cause === undefined ? undefined : { cause: details.cause });
    this.reason = reason;
    this.retryAfterMs = details.retryAfterMs;
    this.wasRetried = details.wasRetried ?? false;
  }
}

function reasonOfCode(error: unknown): Reason | undefined {
  const { code, syscall } = (error ?? {}) as { code?: unknown; syscall?: unknown };
  // Whatever the code, such as EADDRNOTAVAIL for an address that this machine cannot use, nothing was sent.
  if (syscall === 'connect') return 'unreachable';
  if (typeof code !== 'string') return undefined;
  if (Object.hasOwn(REASON_BY_CODE, code)) return REASON_BY_CODE[code];
  return /^\d\d[0-9A-Z]{3}$/.test(code) ? REASON_BY_CODE[code.slice(0, 2)] : undefined;
}

/** Classifies anything thrown. It goes by `code`, because a socket error is not always `instanceof Error`. */
export function reasonOf(error: unknown): Reason {
  if (error instanceof Unavailable) return error.reason;
  if (error instanceof DeadlineExceeded) return 'deadline';
  // `fetch` throws a TypeError and keeps the socket's error as its cause.
  const cause = (error as { cause?: unknown } | null | undefined)?.cause;
  return reasonOfCode(error) ?? reasonOfCode(cause) ?? 'unexpected';
}

/** Classifies an HTTP status of 400 or more. */
export function reasonOfStatus(status: number): Reason {
  if (status === 429) return 'throttled';
  if ([408, 500, 502, 503, 504].includes(status)) return 'server-error';
  return status < 500 ? 'rejected' : 'bad-reply';
}

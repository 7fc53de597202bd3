/** The time ran out, or the caller stopped waiting. Work that had begun may still have taken effect. */
export class DeadlineExceeded extends Error {
  override readonly name = 'DeadlineExceeded';
  readonly code = 'DEADLINE_EXCEEDED';
  readonly reason: 'expired' | 'cancelled';

  constructor(reason: 'expired' | 'cancelled' = 'expired') {
    super(reason === 'expired' ? 'The deadline passed' : 'The caller stopped waiting');
    this.reason = reason;
  }
}

/** A deadline header that cannot be read. Answer 400: a guess would either waste work or refuse it. */
export class MalformedDeadline extends Error {
  override readonly name = 'MalformedDeadline';
  readonly code = 'MALFORMED_DEADLINE';
  readonly header: string;

  constructor(header: string, expected: string) {
    super(`The ${header} header must be ${expected}`);
    this.header = header;
  }
}

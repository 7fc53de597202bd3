/** The system's error code or Postgres's SQLSTATE. */
export function codeOf(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  const message = typeof error === 'object' && error !== null && 'message' in error ? error.message : error;
  // A failure to reach any of a host's addresses has a code and no message.
  return String(message === '' ? codeOf(error) : message);
}

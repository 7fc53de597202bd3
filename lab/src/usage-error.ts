/** The user asked for something that cannot be done. The message says what, and how to put it right. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

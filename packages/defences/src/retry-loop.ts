import pRetry from 'p-retry';

/**
 * Carries on after a first attempt that failed. `pause` is given each failure, and either waits or throws
 * to end the loop.
 *
 * p-retry is only the loop. Its waits know no deadline and no `Retry-After`, and given a `signal` it throws
 * away a success that arrives after the abort.
 */
export function retryLoop<Output>(
  firstFailure: unknown,
  attempts: number,
  attempt: () => Promise<Output>,
  pause: (failure: unknown, attempt: number) => Promise<void>,
): Promise<Output> {
  return pRetry(
    async (attemptNumber) => {
      try {
        if (attemptNumber === 1) throw firstFailure;
        return await attempt();
      } catch (cause) {
        // Unwrapped, p-retry would give up on a TypeError, and replace whatever is not `instanceof Error`.
        throw new Error('The attempt failed', { cause });
      }
    },
    {
      retries: attempts - 1,
      minTimeout: 0,
      onFailedAttempt: ({ error, attemptNumber }) => pause(error.cause, attemptNumber),
    },
  );
}

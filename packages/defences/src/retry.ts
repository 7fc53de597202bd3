import type { Deadline } from '@bcps/deadline';
import { backoff, JITTERS, STRATEGIES, type BackoffNumbers } from './backoff.ts';
import type { Crossing, Defence, Layer } from './defence.ts';
import { define } from './define.ts';
import type { GiveUp } from './events.ts';
import { FAILURES, reasonOf, Unavailable } from './failures.ts';
import { atLeast, oneOf, whole } from './numbers.ts';
import { RETRY_BUDGET_RULE, retryBudget, type RetryBudgetNumbers } from './retry-budget.ts';
import { retryLoop } from './retry-loop.ts';

export interface RetryNumbers extends BackoffNumbers {
  /** Counts the first. */
  readonly attempts: number;
  /** A retry is made only if this much time will be left after the wait. */
  readonly minAttemptMs: number;
  readonly budget: RetryBudgetNumbers | false;
  /** Also retries what a layer further down has retried, which multiplies the load. */
  readonly again: boolean;
}

/** Under an endless deadline, nothing else would stop a `Retry-After` of a day from being obeyed. */
const MAX_RETRY_AFTER_MS = 60_000;

/** Repeats a call that failed for a passing reason, when that is safe, affordable and can finish in time. */
export function retry(numbers: Partial<RetryNumbers> = {}): Defence<unknown, never, RetryNumbers> {
  return define(numbers, {
    name: 'retry',
    defaults: {
      attempts: 3,
      strategy: 'exponential',
      jitter: 'full',
      delayMs: 100,
      maxDelayMs: 2000,
      minAttemptMs: 50,
      budget: { ratio: 0.2, perSecond: 1 },
      again: false,
    },
    rules: {
      attempts: whole(1, 20),
      strategy: oneOf(STRATEGIES),
      jitter: oneOf(JITTERS),
      delayMs: atLeast(0),
      maxDelayMs: atLeast(0),
      minAttemptMs: atLeast(0),
      budget: RETRY_BUDGET_RULE,
      again: oneOf([true, false]),
    },
    start,
  });
}

function start(crossing: Crossing, numbers: RetryNumbers): Layer<unknown, never, RetryNumbers> {
  const budget = retryBudget(numbers.budget);

  function obstacle(
    deadline: Deadline,
    failure: Unavailable,
    attempt: number,
    waitMs: number,
  ): GiveUp | undefined {
    const { remainingMs } = deadline;
    if (FAILURES[failure.reason].mayHaveRun && !crossing.isIdempotent) return 'not-idempotent';
    if (failure.wasRetried && !numbers.again) return 'retried-below';
    if (attempt >= numbers.attempts) return 'attempts';
    if (remainingMs === 0 || waitMs + numbers.minAttemptMs > remainingMs) return 'no-time';
    if (remainingMs === Infinity && (failure.retryAfterMs ?? 0) > MAX_RETRY_AFTER_MS) return 'no-time';
    // Last, so that only a retry that will be made is paid for.
    return budget.trySpend() ? undefined : 'budget';
  }

  async function pauseOrGiveUp(
    deadline: Deadline,
    error: unknown,
    attempt: number,
    backoffMs: () => number,
  ): Promise<void> {
    const reason = reasonOf(error);
    if (!FAILURES[reason].isRetried) {
      // A refusal that cuts our retries short must not invite the layer above to start its own.
      throw attempt > 1 && error instanceof Unavailable ? markedRetried(error) : error;
    }

    const failure = error instanceof Unavailable ? error : new Unavailable(reason, { cause: error });
    const leastMs = failure.retryAfterMs ?? 0;
    // Jitter goes on top of `Retry-After`, or everyone who was told the same time would come back at it.
    const waitMs = numbers.jitter === 'none' ? Math.max(leastMs, backoffMs()) : leastMs + backoffMs();

    const because = obstacle(deadline, failure, attempt, waitMs);
    if (because) {
      crossing.notify(deadline, { type: 'gave-up', reason, attempt, because });
      throw because === 'not-idempotent' ? error : markedRetried(failure);
    }
    crossing.notify(deadline, { type: 'retrying', reason, attempt, waitMs });
    if (waitMs > 0) await deadline.sleep(waitMs);
  }

  return {
    async call(deadline, input, next) {
      deadline.throwIfOver();
      budget.earn();
      try {
        // Nearly every call ends here, so the loop is set up only after a failure.
        return await next(deadline, input);
      } catch (firstFailure) {
        const backoffMs = backoff(numbers, crossing.random);
        return retryLoop(
          firstFailure,
          numbers.attempts,
          () => next(deadline, input),
          (error, attempt) => pauseOrGiveUp(deadline, error, attempt, backoffMs),
        );
      }
    },
  };
}

/** A copy, because the same error object may have been given to other callers. */
function markedRetried(failure: Unavailable): Unavailable {
  if (failure.wasRetried) return failure;
  const { reason, message, retryAfterMs, cause = failure } = failure;
  return new Unavailable(reason, { message, retryAfterMs, cause, wasRetried: true });
}

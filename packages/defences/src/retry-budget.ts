import { atLeast, type Rule } from './numbers.ts';
import { TokenBucket } from './token-bucket.ts';

export interface RetryBudgetNumbers {
  /** Retries earned by each first attempt: at 0.2, an outage raises the load by a fifth. */
  readonly ratio: number;
  /** Retries earned by the clock, so that a quiet caller can still retry. */
  readonly perSecond: number;
}

export interface RetryBudget {
  earn(): void;
  trySpend(): boolean;
}

/** Without a limit on savings, a long healthy spell would pay for a storm. */
const MAX_SAVED_RETRIES = 10;

export const RETRY_BUDGET_RULE: Rule = {
  expected: 'false, or { ratio, perSecond } with finite numbers, at least 0',
  accepts(value) {
    const { ratio, perSecond } = (value ?? {}) as Partial<RetryBudgetNumbers>;
    return value === false || (atLeast(0).accepts(ratio) && atLeast(0).accepts(perSecond));
  },
};

/** Limits the retries of all calls together, which a limit on the attempts of each call cannot do. */
export function retryBudget(numbers: RetryBudgetNumbers | false): RetryBudget {
  if (!numbers) return { earn: () => undefined, trySpend: () => true };
  const savings = new TokenBucket(numbers.perSecond, Math.max(MAX_SAVED_RETRIES, numbers.perSecond));
  return { earn: () => savings.add(numbers.ratio), trySpend: () => savings.tryTake() };
}

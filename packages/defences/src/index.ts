export { backoff, JITTERS, STRATEGIES, type Jitter, type Strategy } from './backoff.ts';
export { breaker, BREAKER_STATES, type BreakerNumbers } from './breaker.ts';
export { budget, type BudgetNumbers } from './budget.ts';
export { bulkhead, type BulkheadNumbers } from './bulkhead.ts';
export type { Crossing, Defence, Layer, Operation } from './defence.ts';
export type { BreakerState, DefenceEvent, GiveUp } from './events.ts';
export {
  FAILURES,
  reasonOf,
  reasonOfStatus,
  Unavailable,
  type FailureDetails,
  type Reason,
  type Traits,
} from './failures.ts';
export { fallback, type FallbackNumbers, type Unknown } from './fallback.ts';
export { occupying, type SlotsNumbers } from './occupying.ts';
export { pacing, type PacingNumbers } from './pacing.ts';
export {
  crossingOf,
  enforce,
  stack,
  type Enforce,
  type EnforceOptions,
  type Guarded,
  type Policy,
} from './policy.ts';
export { rateLimit, type RateLimitNumbers } from './rate-limit.ts';
export type { RetryBudgetNumbers } from './retry-budget.ts';
export { retry, type RetryNumbers } from './retry.ts';
export { shedding, type SheddingNumbers } from './shedding.ts';
export { Slots } from './slots.ts';
export { timeout, type TimeoutNumbers } from './timeout.ts';

import type { Reason } from './failures.ts';

export type BreakerState = 'closed' | 'open' | 'half-open' | 'disabled' | 'forced-open';

/** Why a failure was passed on rather than retried. */
export type GiveUp = 'attempts' | 'budget' | 'no-time' | 'not-idempotent' | 'retried-below';

/** What a defence did. */
export type DefenceEvent =
  | { type: 'timed-out'; afterMs: number }
  | { type: 'retrying'; reason: Reason; attempt: number; waitMs: number }
  | { type: 'gave-up'; reason: Reason; attempt: number; because: GiveUp }
  | { type: 'refused'; defence: string; reason: Reason }
  | { type: 'queued'; defence: string; waitedMs: number; isAdmitted: boolean }
  | { type: 'breaker-changed'; state: BreakerState }
  | { type: 'fell-back'; reason: Reason };

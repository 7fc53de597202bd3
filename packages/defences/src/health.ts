import { FAILURES, reasonOf, type Reason } from './failures.ts';

/** What a finished call says about the dependency. */
export type Health = 'well' | 'unwell' | 'unknown';

/** Made by a defence on this side, so the dependency was never asked. */
const REFUSALS: readonly Reason[] = ['circuit-open', 'bulkhead-full', 'rate-limited', 'overloaded'];

export function healthAfter(error: unknown, wasSlow: boolean): Health {
  const reason = reasonOf(error);
  if (REFUSALS.includes(reason)) return 'unknown';
  if (wasSlow || FAILURES[reason].isUnhealthy) return 'unwell';
  // Taken for a success, a probe whose caller hung up would close the breaker.
  if (reason === 'deadline' || reason === 'unexpected') return 'unknown';
  return 'well';
}

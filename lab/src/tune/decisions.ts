import { percent, time } from '../check/finding.ts';
import type { CrossingSettings, Settings } from '../settings/schema.ts';
import type { Request } from './request.ts';
import type { Timings } from './trials.ts';

const UNMEASURED = 'to be measured';

export type Decision = Record<
  | 'operation'
  | 'budget'
  | 'p50'
  | 'p99'
  | 'timeout'
  | 'retry'
  | 'idempotency'
  | 'breaker'
  | 'bulkhead'
  | 'fallback'
  | 'userSees',
  string
>;

const measured = (ms: number | undefined): string => (ms === undefined ? UNMEASURED : time(ms));

function sweptCells(
  { timeout, retry, bulkhead }: CrossingSettings,
  slots: number,
): Pick<Decision, 'timeout' | 'retry' | 'bulkhead'> {
  const queue = bulkhead && bulkhead.queue > 0 ? `, ${bulkhead.queue} queued` : '';
  return {
    timeout: timeout ? time(timeout) : 'none',
    retry: retry
      ? `${retry.attempts} attempts${retry.budget ? `, ${percent(retry.budget.ratio)} budget` : ''}`
      : 'none',
    bulkhead: bulkhead ? `${bulkhead.slots} of ${slots} slots${queue}` : 'none',
  };
}

/** A number is shown only if it was given or measured. Without tuned settings, none of the payment's was. */
export function decisionsOf({ budget, slots }: Request, tuned?: Settings, timings?: Timings): Decision[] {
  const opening = (
    operation: string,
    timing: Timings['pay'] | undefined,
  ): Pick<Decision, 'operation' | 'budget' | 'p50' | 'p99'> => ({
    operation,
    budget: time(budget),
    p50: measured(timing?.p50Ms),
    p99: measured(timing?.p99Ms),
  });
  const swept = tuned && sweptCells(tuned.screening, slots);
  const forPayments = tuned?.tarjetas.bulkhead;
  return [
    {
      ...opening('Payment', timings?.pay),
      timeout: swept?.timeout ?? UNMEASURED,
      retry: swept?.retry ?? UNMEASURED,
      idempotency: 'key, by terminal',
      breaker: `on; ${UNMEASURED}`,
      bulkhead: swept?.bulkhead ?? UNMEASURED,
      fallback: 'decline',
      userSees: 'declined; nothing held',
    },
    {
      ...opening('Card block', timings?.block),
      timeout: 'the deadline',
      retry: 'by the app',
      idempotency: 'by nature',
      breaker: 'none: calls no service',
      bulkhead: forPayments ? `none; ${slots - forPayments.slots} slots kept free` : UNMEASURED,
      fallback: 'none',
      userSees: 'blocked, or an error',
    },
    {
      ...opening('Transfer', timings?.transfer),
      timeout: swept ? `${swept.timeout}, as the payment's` : UNMEASURED,
      retry: 'later, by the reconciler',
      idempotency: 'key, by account',
      breaker: `on; ${UNMEASURED}`,
      bulkhead: `on; ${UNMEASURED}`,
      fallback: 'leave pending',
      userSees: 'pending; money held',
    },
  ];
}

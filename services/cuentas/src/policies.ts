import { CALLER_PATIENCE_MS } from '@bcps/contracts';
import {
  breaker,
  budget,
  bulkhead,
  fallback,
  pacing,
  shedding,
  timeout,
  type Policy,
  type Unknown,
} from '@bcps/defences';

/** The last line of defence: a hold that nobody captures or releases ends by itself. */
export const HOLD_TTL_MS = 7 * 24 * 60 * 60 * 1_000;

/** The waits double up to a minute, so a transfer rides out an outage of five minutes before a person is needed. */
export const PERSISTENCE = { tries: 10, firstWaitMs: 1_000, maxWaitMs: 60_000 };
export type Persistence = typeof PERSISTENCE;

const patience = budget({ ms: CALLER_PATIENCE_MS });

/** Each caller's bulkhead bounds what it sends. Shedding bounds the sum, however many replicas call. */
export const placing: Policy = { name: 'placing', defences: [patience, shedding({ maxInFlight: 2_000 })] };

/** Captures and releases. Never shed: they are what frees a customer's money. */
export const settling: Policy = { name: 'settling', defences: [patience] };

export const transferring: Policy = {
  name: 'transferring',
  defences: [patience, shedding({ maxInFlight: 500 })],
};

/** Opening accounts, answering look-ups, and the operator's commands. */
export const attending: Policy = { name: 'attending', defences: [patience] };

/** Cuentas to Antifraude. No retry: nobody is standing at a till, and the reconciler will ask again. */
export const validating: Policy<unknown, Unknown> = {
  name: 'validating',
  isIdempotent: true,
  defences: [
    // "Unknown" leaves the transfer pending, with its money held. It is never taken for "valid".
    fallback(),
    bulkhead({ slots: 20, queue: 100, maxWaitMs: 500 }),
    breaker({ minCalls: 10, failureRatio: 0.5, slowMs: 1_000, openMs: 1_000 }),
    timeout({ ms: 1_000 }),
  ],
};

/** Paced, so that the backlog of an outage cannot flatten an Antifraude that has just recovered. */
export const reconciling: Policy = {
  name: 'reconciling',
  defences: [pacing({ perSecond: 10, concurrency: 5 })],
};

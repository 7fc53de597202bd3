import { CALLER_PATIENCE_MS } from '@bcps/contracts';
import {
  breaker,
  budget,
  bulkhead,
  fallback,
  occupying,
  pacing,
  retry,
  timeout,
  type Policy,
  type Slots,
  type Unknown,
} from '@bcps/defences';

/** Node has no thread pool to run out of, so the limit that every real server has is explicit here. */
export const SLOTS = 28;

const patience = budget({ ms: CALLER_PATIENCE_MS });

/** Payments may take 24 of the 28 slots. Whichever dependency is slow, four stay free for card blocks. */
export const authorizing = (slots: Slots): Policy => ({
  name: 'authorizing',
  defences: [patience, bulkhead({ slots: 24, queue: 150, maxWaitMs: 1_000 }), occupying(slots)],
});

/** No bulkhead: a block takes milliseconds, and nothing should ever refuse one. */
export const blocking = (slots: Slots): Policy => ({
  name: 'blocking',
  defences: [patience, occupying(slots)],
});

/** Takes no slot: a reversal must get through just when the slots are full. */
export const reversing: Policy = { name: 'reversing', defences: [patience] };

export const capturing: Policy = { name: 'capturing', defences: [patience] };

/** Issuing cards and answering look-ups. */
export const attending: Policy = { name: 'attending', defences: [patience] };

/** Tarjetas to Antifraude. Screening changes nothing, so a retry is safe. */
export const screening: Policy<unknown, Unknown> = {
  name: 'screening',
  isIdempotent: true,
  defences: [
    // "Unknown" becomes a decline. Someone is standing at a till, and approving unscreened invites fraud.
    fallback(),
    // Outside the breaker, so that every attempt counts and an open breaker ends the retries.
    retry({ attempts: 2, delayMs: 50, minAttemptMs: 300 }),
    // Leaves slots for payments that are already past Antifraude. The queue absorbs a healthy burst.
    bulkhead({ slots: 20, queue: 20, maxWaitMs: 500 }),
    breaker({ minCalls: 10, failureRatio: 0.5, slowMs: 1_000, openMs: 1_000 }),
    // Antifraude's p99 on a bad day. Two attempts and the hold still fit in the terminal's 5 s.
    timeout({ ms: 1_000 }),
  ],
};

/** Tarjetas to Cuentas. The payment's id names the hold, so a retry cannot hold the money twice. */
export const holding: Policy<unknown, Unknown> = {
  name: 'holding',
  isIdempotent: true,
  defences: [
    // Only Cuentas knows whether the money is there, so "unknown" is a decline that owes a release.
    fallback(),
    retry({ attempts: 2, delayMs: 50, minAttemptMs: 100 }),
    bulkhead({ slots: 20, queue: 20, maxWaitMs: 500 }),
    breaker({ minCalls: 10, failureRatio: 0.5, slowMs: 1_000, openMs: 1_000 }),
    timeout({ ms: 1_000 }),
  ],
};

/** Paced, so that a backlog cannot flatten a Cuentas that has just come back. No retry: the row is the retry. */
export const releasing: Policy = {
  name: 'releasing',
  isIdempotent: true,
  defences: [pacing({ perSecond: 200, concurrency: 20 }), timeout({ ms: 1_000 })],
};

/** One round of the sweeper's releases. Each call in it has the defences above. */
export const sweeping: Policy = { name: 'sweeping', defences: [] };

/** No retry: a second capture is refused, which would hide that the first one worked. */
export const capturingHold: Policy = { name: 'capturing-hold', defences: [timeout({ ms: 2_000 })] };

/** Reading a hold or an account. A replay does that in a payment's slot, so it needs a breaker as much. */
export const consulting = (name: string): Policy => ({
  name: `consulting-${name}`,
  isIdempotent: true,
  defences: [
    retry({ attempts: 2, delayMs: 50 }),
    breaker({ minCalls: 10, failureRatio: 0.5, slowMs: 1_000, openMs: 1_000 }),
    timeout({ ms: 1_000 }),
  ],
});

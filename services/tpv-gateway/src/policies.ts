import { CALLER_PATIENCE_MS } from '@bcps/contracts';
import { breaker, budget, bulkhead, rateLimit, retry, shedding, timeout, type Policy } from '@bcps/defences';

/** Whatever a terminal's header claims, no work outlives the terminal's own patience. */
const patience = budget({ ms: CALLER_PATIENCE_MS });

/** Payments coming in. Refusing here is the cheapest refusal there is: nothing has been written yet. */
export const accepting: Policy<{ terminalId: string }> = {
  name: 'accepting',
  defences: [
    patience,
    // Far above what a till can do, so it stops only a terminal that has gone wrong. It comes before
    // shedding, so that such a terminal uses up its own allowance and not everyone's.
    rateLimit(({ terminalId }) => terminalId, { perSecond: 100, burst: 200 }),
    // About what Tarjetas can work on and queue. A payment with under 20 ms left cannot finish.
    shedding({ maxInFlight: 200, minRemainingMs: 20 }),
  ],
};

/** Reversals coming in. No rate limit and no shedding: they matter most just when payments are failing. */
export const acceptingReversals: Policy = { name: 'accepting-reversals', defences: [patience] };

export const acceptingCaptures: Policy = { name: 'accepting-captures', defences: [patience] };

export const reading: Policy = { name: 'reading', defences: [patience] };

/**
 * Payments going to Tarjetas. The idempotency key makes a retry safe.
 * No fallback: the gateway has no state, so it cannot know that a payment failed. It says "unknown".
 */
export const forwarding: Policy = {
  name: 'forwarding',
  isIdempotent: true,
  defences: [
    // One more try, for a replica that has just stopped. What Tarjetas has already retried is not repeated.
    retry({ attempts: 2, delayMs: 50, minAttemptMs: 500 }),
    // No queue: Tarjetas has one, and a second would only hide it.
    bulkhead({ slots: 200, queue: 0 }),
    // Neither a decline nor a refusal by one of Tarjetas's own defences counts against this.
    breaker({ minCalls: 20, failureRatio: 0.5, slowMs: 4_500, openMs: 1_000 }),
    // Just inside the terminal's 5 s, so that it is told "unknown" rather than left to guess.
    timeout({ ms: 4_800 }),
  ],
};

/** A lane apart from payments. No breaker and no retry: the terminal repeats a reversal until it is acknowledged. */
export const forwardingReversals: Policy = {
  name: 'forwarding-reversals',
  isIdempotent: true,
  defences: [bulkhead({ slots: 50, queue: 1_000, maxWaitMs: 2_000 }), timeout({ ms: 2_000 })],
};

/** No retry: a second capture is refused, which would hide that the first one worked. */
export const forwardingCaptures: Policy = {
  name: 'forwarding-captures',
  defences: [bulkhead({ slots: 100, queue: 1_000, maxWaitMs: 1_000 }), timeout({ ms: 3_000 })],
};

/** A look-up changes nothing and is bounded like a capture, in a compartment of its own. */
export const lookingUp: Policy = { ...forwardingCaptures, name: 'looking-up', isIdempotent: true };

import { time } from '../check/finding.ts';
import { worstCaseMs } from '../check/worst-case.ts';
import { percentilesOf } from '../host/latency.ts';
import { applyPatch } from '../settings/patch.ts';
import { PRESETS } from '../settings/presets.ts';
import type { Settings } from '../settings/schema.ts';
import type { Request } from './request.ts';

/** One choice of numbers for the call to the dependency. */
export interface Candidate {
  readonly timeoutMs: number;
  readonly attempts: number;
  readonly bulkhead: number;
}

export const nameOf = ({ timeoutMs, attempts }: Candidate): string => `${time(timeoutMs)} × ${attempts}`;

/** Just inside the caller's own limit, as in the `safe` preset. */
export const gatewayTimeoutMsOf = ({ budget }: Request): number => Math.round(0.96 * budget);

/**
 * What a settings file must say to put the candidate into effect. The numbers that were not swept keep the
 * proportions of the `safe` preset to her pool and her budget.
 */
export function patchOf(request: Request, { timeoutMs, attempts, bulkhead }: Candidate): object {
  const { rate, slots, budget, latency, errorRate, sweep } = request;
  const ofBudget = (share: number, mostMs = Infinity): number => Math.ceil(Math.min(share * budget, mostMs));
  const forPayments = slots - Math.ceil(slots / 7);
  const inFlight = Math.max(200, 2 * slots);
  // Long enough to see twice the calls that any of the breakers needs.
  const window = Math.min(600_000, Math.max(10_000, Math.ceil(40 / rate) * 1_000));
  const delay = ofBudget(0.01, 50);
  const minAttempt = Math.ceil(Math.min(percentilesOf(latency).p90, timeoutMs));
  return {
    preset: 'safe',
    sizedFor: { rate },
    terminal: { timeout: budget },
    gateway: { shedding: { maxInFlight: inFlight } },
    tarjetas: { slots, bulkhead: { slots: forPayments, maxWait: ofBudget(0.2) } },
    forwarding: {
      timeout: gatewayTimeoutMsOf(request),
      retry: { delay, minAttempt: ofBudget(0.1) },
      breaker: { slow: ofBudget(0.9), window },
      bulkhead: { slots: inFlight },
    },
    screening: {
      timeout: timeoutMs,
      retry: attempts > 1 && { attempts, delay, minAttempt },
      breaker: { slow: timeoutMs, window },
      bulkhead: { slots: bulkhead, queue: sweep.queue, maxWait: ofBudget(0.1) },
    },
    holding: {
      timeout: ofBudget(0.2, 1_000),
      retry: { delay, minAttempt: ofBudget(0.02, 100) },
      breaker: { window },
      bulkhead: { slots: Math.min(forPayments, Math.round((slots * 5) / 7)) },
    },
    validating: { timeout: timeoutMs, breaker: { slow: timeoutMs } },
    faults: { antifraude: { ...(errorRate > 0 && { errorRate }), latency } },
  };
}

export const settingsFor = (request: Request, candidate: Candidate): Settings =>
  applyPatch(PRESETS.safe, patchOf(request, candidate));

/** How long the call takes when every attempt times out. */
export function worstMsOf(request: Request, candidate: Candidate): number {
  const { timeout, retry } = settingsFor(request, candidate).screening;
  return worstCaseMs(timeout, retry);
}

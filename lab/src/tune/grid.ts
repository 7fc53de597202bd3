import { percentilesOf } from '../host/latency.ts';
import { gatewayTimeoutMsOf, worstMsOf, type Candidate } from './candidate.ts';
import type { Request } from './request.ts';
import { speedOf } from './scale.ts';

/** What Tarjetas keeps back, on the lab's clock, for the hold and the decision. */
const RESERVE_MS = 200;

function toTwoFigures(ms: number, round: (value: number) => number): number {
  const step = 10 ** Math.max(0, Math.floor(Math.log10(ms)) - 1);
  return Math.max(1, round(ms / step) * step);
}

const distinct = (values: readonly number[]): number[] => [...new Set(values)].sort((a, b) => a - b);

/** The time that all the attempts have between them. */
export const usableMsOf = (request: Request, speed = speedOf(request)): number =>
  gatewayTimeoutMsOf(request) - RESERVE_MS * speed;

/** One or two that are likely to be too short, to show what they cost, and then from the p99 up, as far as fits. */
export function timeoutsOf(request: Request): number[] {
  if (request.sweep.timeouts) return request.sweep.timeouts;
  const { p90, p99 } = percentilesOf(request.latency);
  const longestMs = toTwoFigures(usableMsOf(request), Math.floor);
  const ladder = [0.5, 1, 1.5, 2, 3, 4].map((times) => times * p99);
  if (ladder.every((ms) => Math.abs(ms - p90) > 0.15 * ms)) ladder.push(p90);
  return distinct(ladder.map((ms) => Math.min(longestMs, toTwoFigures(Math.max(1, ms), Math.ceil))));
}

/** The widest leaves a tenth of the allowed slots for payments that are past the dependency, or have been refused. */
export function bulkheadsOf({ sweep, slots, goals }: Request): number[] {
  const widest = Math.floor(0.9 * goals.held * slots);
  return (
    sweep.bulkheads ?? distinct([0.15, 0.3, 0.6, 1].map((part) => Math.max(1, Math.round(part * widest))))
  );
}

/** Every timeout with every number of attempts that fits in the budget, behind the widest bulkhead. */
export function pairsOf(request: Request): Candidate[] {
  const bulkhead = Math.max(...bulkheadsOf(request));
  return request.sweep.attempts
    .flatMap((attempts) => timeoutsOf(request).map((timeoutMs) => ({ timeoutMs, attempts, bulkhead })))
    .filter((candidate) => worstMsOf(request, candidate) <= usableMsOf(request));
}

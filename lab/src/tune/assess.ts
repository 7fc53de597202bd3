import { figure, percent } from '../check/finding.ts';
import { findingsOf } from '../check/findings.ts';
import { settingsFor, type Candidate } from './candidate.ts';
import { boundsOf, shareOf, SURE } from './confidence.ts';
import type { Request } from './request.ts';
import type { WhenHealthy, WhenHung } from './trials.ts';

export interface Assessed extends Candidate {
  readonly healthy: WhenHealthy | undefined;
  readonly hung: WhenHung | undefined;
  /** `unclear`: it lost so nearly what the goal allows that these payments cannot tell. */
  readonly verdict: 'safe' | 'unclear' | 'unsafe';
  /** The goals that it was measured to miss. */
  readonly misses: readonly string[];
  /** The rules of `bcps check` that it breaks. */
  readonly breaks: readonly string[];
}

/** A timeout belongs above the p99. A retry hides the calls that a shorter one cuts off, at the dependency's cost. */
const MAX_CUT_OFF = 0.01;

export const mostHeldOf = ({ goals, slots }: Request): number => Math.floor(goals.held * slots + 1e-9);

function* missesOf(request: Request, healthy?: WhenHealthy, hung?: WhenHung): Generator<string> {
  if (healthy) {
    const { lost, cutOff } = healthy;
    if (boundsOf(lost).low > request.goals.lost) yield `loses ${percent(shareOf(lost))}`;
    // A timeout at the p99 cuts off 1% exactly, and chance must seldom rule it out.
    else if (boundsOf(cutOff, SURE['99.5%']).low > MAX_CUT_OFF)
      yield `cuts off ${percent(shareOf(cutOff))} of calls`;
  }
  if (hung) {
    if (hung.slotsHeld > mostHeldOf(request)) yield `holds ${figure(hung.slotsHeld)} slots`;
    if (hung.overran > 0) yield `${hung.overran} calls outlast the budget`;
    if (hung.blocksFailed > 0) yield `${hung.blocksFailed} card blocks fail`;
  }
  if (healthy?.auditFindings || hung?.auditFindings) yield 'fails the audit';
}

export function assess(
  request: Request,
  candidate: Candidate,
  healthy?: WhenHealthy,
  hung?: WhenHung,
): Assessed {
  const { timeoutMs, attempts, bulkhead } = candidate;
  const misses = [...missesOf(request, healthy, hung)];
  const errors = findingsOf(settingsFor(request, candidate)).filter(({ severity }) => severity === 'error');
  const breaks = [...new Set(errors.map(({ rule }) => rule))];
  const isShown = healthy && hung && boundsOf(healthy.lost).high <= request.goals.lost;
  const verdict = misses.length + breaks.length > 0 ? 'unsafe' : isShown ? 'safe' : 'unclear';
  return { timeoutMs, attempts, bulkhead, healthy, hung, verdict, misses, breaks };
}

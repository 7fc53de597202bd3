import { percent, time } from '../check/finding.ts';
import { percentilesOf } from '../host/latency.ts';
import { assess, mostHeldOf, type Assessed } from './assess.ts';
import { nameOf, settingsFor, worstMsOf, type Candidate } from './candidate.ts';
import { shareOf } from './confidence.ts';
import { bulkheadsOf, pairsOf, usableMsOf } from './grid.ts';
import type { Request } from './request.ts';
import { tryCrowding, tryHealthy, tryHung, type Run } from './trials.ts';

export interface Range {
  readonly from: number;
  readonly to: number;
}

export interface Window {
  readonly chosen: Assessed;
  /** In milliseconds, for each number of attempts that has a safe timeout. */
  readonly timeouts: readonly (Range & { attempts: number })[];
  /** With the chosen timeout and attempts. */
  readonly bulkheads: Range;
}

export interface Swept {
  /** Timeouts and attempts, behind the widest bulkhead. */
  readonly pairs: readonly Assessed[];
  /** The best of those, behind each bulkhead. */
  readonly bulkheads: readonly Assessed[];
  readonly window: Window | undefined;
}

const isSafe = ({ verdict }: Assessed): boolean => verdict === 'safe';
const lossOf = ({ healthy }: Assessed): number => (healthy ? shareOf(healthy.lost) : 1);

/** The one that loses least, and of those the one that gives up on a hung dependency soonest. */
function bestOf(request: Request, candidates: readonly Assessed[]): Assessed | undefined {
  return candidates.toSorted(
    (a, b) => lossOf(a) - lossOf(b) || worstMsOf(request, a) - worstMsOf(request, b),
  )[0];
}

/** The unbroken stretch of safe values around one of them. A window must not span a value that failed. */
function stretchAround(line: readonly Assessed[], inside: Assessed, key: 'timeoutMs' | 'bulkhead'): Range {
  const at = line.indexOf(inside);
  const first = line.findLastIndex((each, index) => index < at && !isSafe(each)) + 1;
  const after = line.findIndex((each, index) => index > at && !isSafe(each));
  return { from: (line[first] ?? inside)[key], to: (line.at(after < 0 ? -1 : after - 1) ?? inside)[key] };
}

export async function tryBoth(
  run: Run,
  request: Request,
  candidate: Candidate,
  settings = settingsFor(request, candidate),
): Promise<Assessed> {
  const [healthy, hung] = await Promise.all([
    tryHealthy(run, request, settings),
    tryHung(run, request, settings),
  ]);
  return assess(request, candidate, healthy, hung);
}

/** What the bulkhead refuses is added to what the timeout lost. */
export async function withRefusals(
  run: Run,
  request: Request,
  pair: Assessed,
  bulkhead: number,
): Promise<Assessed> {
  const candidate = { ...pair, bulkhead };
  const settings = settingsFor(request, candidate);
  const [refused, hung] = await Promise.all([
    tryCrowding(run, request, settings),
    bulkhead === pair.bulkhead ? pair.hung : tryHung(run, request, settings),
  ]);
  const { healthy } = pair;
  const lost = healthy && { ...healthy.lost, count: Math.min(healthy.lost.of, healthy.lost.count + refused) };
  return assess(request, candidate, healthy && lost && { ...healthy, lost }, hung);
}

/** First every timeout and number of attempts, and then every bulkhead for the best of them. */
export async function sweep(run: Run, request: Request): Promise<Swept> {
  const pairs = await Promise.all(pairsOf(request).map((pair) => tryBoth(run, request, pair)));

  // One that only holds too many slots may yet be safe behind a narrower bulkhead.
  const rescuable = pairs.filter(({ hung, ...pair }) =>
    isSafe(assess(request, pair, pair.healthy, hung && { ...hung, slotsHeld: 0 })),
  );
  const best = bestOf(request, pairs.filter(isSafe)) ?? bestOf(request, rescuable);
  if (!best) return { pairs, bulkheads: [], window: undefined };

  const bulkheads = await Promise.all(
    bulkheadsOf(request).map((size) => withRefusals(run, request, best, size)),
  );
  // The widest, because real traffic comes in worse bursts than chance does.
  const chosen = bulkheads.findLast(isSafe);
  if (!chosen) return { pairs, bulkheads, window: undefined };

  // The pairs were tried behind the widest bulkhead. Behind another, only the chosen one is known to be safe.
  const known = chosen.bulkhead === best.bulkhead ? pairs : [chosen];
  const timeouts = request.sweep.attempts.flatMap((attempts) => {
    const line = known.filter((pair) => pair.attempts === attempts);
    const inside = bestOf(request, line.filter(isSafe));
    return inside ? [{ attempts, ...stretchAround(line, inside, 'timeoutMs') }] : [];
  });
  return {
    pairs,
    bulkheads,
    window: { chosen, timeouts, bulkheads: stretchAround(bulkheads, chosen, 'bulkhead') },
  };
}

/** Why a sweep found nothing safe, and what would have to change. */
export function obstacleTo(request: Request, { pairs, bulkheads }: Swept): string {
  const { rate, latency, goals, slots, sweep } = request;
  const { p50, p99 } = percentilesOf(latency);
  const usable = time(usableMsOf(request));
  if (p99 > usableMsOf(request))
    return `The dependency's p99 of ${time(p99)} is beyond the ${usable} that the budget leaves for it. Make it faster, raise the budget, or answer "pending" and finish later.`;
  if (pairs.length === 0)
    return `None of the timeouts and attempts given fits in the ${usable} that the budget leaves.`;

  const tried = bulkheads.length > 0 ? bulkheads : pairs;
  const sound = tried.filter(({ breaks }) => !breaks.includes('timeout-below-p99'));
  const closest = bestOf(request, sound);
  if (!closest) return `Every timeout that was tried is below the dependency's p99 of ${time(p99)}.`;

  const name = `The closest, ${nameOf(closest)} behind ${closest.bulkhead} slots,`;
  if (closest.verdict === 'unclear')
    return `${name} lost ${percent(lossOf(closest))}: too near the goal for ${sweep.payments} payments to tell. Raise sweep.payments.`;
  const need = `${rate} payments a second at the median of ${time(p50)} keep ${Math.ceil((rate * p50) / 1_000)} slots busy, and the tail more`;
  return (
    `${name} fails: ${[...closest.misses, ...closest.breaks].join(', ')}. The goals allow ${percent(goals.lost)} lost and ` +
    `${mostHeldOf(request)} of ${slots} slots held; ${need}. Add slots or replicas, make the dependency faster or more reliable, or relax a goal.`
  );
}

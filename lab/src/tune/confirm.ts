import { percentilesOf } from '../host/latency.ts';
import type { Settings } from '../settings/schema.ts';
import { assess, type Assessed } from './assess.ts';
import { settingsFor, type Candidate } from './candidate.ts';
import { shareOf } from './confidence.ts';
import type { Request } from './request.ts';
import { tryBoth, withRefusals, type Window } from './sweep.ts';
import { tryHealthy, tryHung, type Run } from './trials.ts';

export interface Confirmation extends Assessed {
  readonly place: 'as written' | 'just inside' | 'well below' | 'well above';
  readonly agrees: boolean;
}

/**
 * Runs the written settings, the edges of their window, and a timeout well outside it on either side.
 * `run` must have a seed that the sweep did not use, or it would only repeat the sweep's luck.
 */
export function confirm(
  run: Run,
  request: Request,
  { chosen, timeouts }: Window,
  written: Settings,
): Promise<Confirmation[]> {
  const { from = chosen.timeoutMs, to = from } =
    timeouts.find(({ attempts }) => attempts === chosen.attempts) ?? {};
  const at = (timeoutMs: number): Candidate => ({ ...chosen, timeoutMs });
  const below = at(Math.max(1, Math.floor(Math.min(percentilesOf(request.latency).p90, from / 3))));
  const above = at(Math.min(60_000, 2 * request.budget));

  const inside = (place: Confirmation['place']) => (result: Assessed) => {
    const isWithinGoal = !!result.healthy && shareOf(result.healthy.lost) <= request.goals.lost;
    return { ...result, place, agrees: isWithinGoal && result.verdict !== 'unsafe' };
  };
  // Outside the window, breaking a rule of `bcps check` is not enough: the harm must be measured.
  const outside = (place: Confirmation['place'], result: Assessed): Confirmation => ({
    ...result,
    place,
    agrees: result.misses.length > 0,
  });

  return Promise.all([
    tryBoth(run, request, chosen, written)
      .then((result) => withRefusals(run, request, result, chosen.bulkhead))
      .then(inside('as written')),
    ...[...new Set([from, to])]
      .filter((edge) => edge !== chosen.timeoutMs)
      .map((edge) => tryBoth(run, request, at(edge)).then(inside('just inside'))),
    tryHealthy(run, request, settingsFor(request, below)).then((healthy) =>
      outside('well below', assess(request, below, healthy)),
    ),
    tryHung(run, request, settingsFor(request, above)).then((hung) =>
      outside('well above', assess(request, above, undefined, hung)),
    ),
  ]);
}

import type { Verdict } from '../lessons/judge.ts';
import { MONEY_FINDINGS } from './checks.ts';
import type { Hazard } from './hazards.ts';
import { DEEDS, type Deed, type Tally } from './tally.ts';

export const TORTURE_FINDINGS = {
  ...MONEY_FINDINGS,
  internalErrors: 'Answers of 500',
  deaths: 'Services that died by themselves',
};
export type Findings = Record<keyof typeof TORTURE_FINDINGS, { count: number; cents?: number }>;

const MIN_APPROVALS = 100;
const MAX_EXPIRED_SHARE = 0.5;
const NEEDED: readonly Deed[] = ['captures', 'blocks', 'transfers', 'lostAnswers', 'duplicates'];

export interface Evidence {
  readonly tally: Tally;
  readonly hazards: readonly Hazard[];
  readonly expiredShare: number;
  readonly found: Findings;
}

function* doubtsAbout({ tally, hazards, expiredShare }: Evidence): Generator<string> {
  if (tally.approved < MIN_APPROVALS)
    yield `Only ${tally.approved} payments were approved, and ${MIN_APPROVALS} are needed`;
  for (const deed of [...hazards, ...NEEDED]) if (tally[deed] === 0) yield `${DEEDS[deed]}: none`;
  if (expiredShare > MAX_EXPIRED_SHARE)
    yield `${Math.round(expiredShare * 100)}% of the holds expired before the audit, which would hide orphans`;
}

/** A fault counts however small the run. But the promise does not cover a terminal that gave up reversing. */
export function verdictOn(evidence: Evidence): { verdict: Verdict; invalidBecause: string[] } {
  const { unacknowledgedReversals } = evidence.tally;
  if (unacknowledgedReversals > 0) {
    const reason = `${unacknowledgedReversals} reversals were not acknowledged within a minute`;
    return { verdict: 'invalid', invalidBecause: [reason] };
  }
  if (Object.values(evidence.found).some(({ count }) => count > 0))
    return { verdict: 'failed', invalidBecause: [] };
  const invalidBecause = [...doubtsAbout(evidence)];
  return { verdict: invalidBecause.length > 0 ? 'invalid' : 'held', invalidBecause };
}

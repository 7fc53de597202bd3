import type { Screening, Suspect, Validation, Verdict } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import type { DenyList } from './deny-list-store.ts';

const LIMIT_CENTS = 5_000_00;

/** "Fraud" is an answer like any other, so it is never retried and never opens a caller's breaker. */
export async function judge(
  denyList: DenyList,
  deadline: Deadline,
  request: Screening | Validation,
): Promise<Verdict> {
  if (request.amountCents > LIMIT_CENTS) return { status: 'fraud' };

  const suspect: Suspect =
    'terminalId' in request
      ? { kind: 'terminals', id: request.terminalId }
      : { kind: 'beneficiaries', id: request.beneficiaryId };
  return { status: (await denyList.includes(deadline, suspect)) ? 'fraud' : 'clear' };
}

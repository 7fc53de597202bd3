import { Problem, type Card } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import type { Parts } from './parts.ts';

export async function issueCard(
  { cards, cuentas }: Parts,
  deadline: Deadline,
  accountId: string,
): Promise<Card> {
  if (!(await cuentas.hasAccount(deadline, accountId))) {
    throw new Problem('unknown-account', `There is no account ${accountId}`);
  }
  return cards.issue(deadline, accountId);
}

import { Problem, type Payment, type Purchase, type Replayable } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import type { Parts } from './parts.ts';
import { answerOf, type PaymentRow } from './payment-store.ts';

/** Once a payment has been approved, what became of its money is Cuentas's to say: that row wins. */
export async function currentState(
  { cuentas }: Parts,
  deadline: Deadline,
  row: PaymentRow,
): Promise<Payment> {
  if (!row.wasApproved) return answerOf(row);

  const { id } = row;
  const hold = await cuentas.findHold(deadline, { id });
  if (hold.status === 'captured') return { id, status: 'captured' };
  if (row.status === 'reversed' || hold.status === 'released') return { id, status: 'reversed' };
  return { id, status: hold.status === 'held' ? 'approved' : 'expired' };
}

/** Built from the state now, and never from a stored answer, which could say "approved" of a reversed payment. */
export async function replay(
  parts: Parts,
  deadline: Deadline,
  row: PaymentRow,
  purchase: Purchase,
): Promise<Replayable<Payment>> {
  const isTombstone = row.cardId === null;
  if (!isTombstone && (row.cardId !== purchase.cardId || row.amountCents !== purchase.amountCents)) {
    throw new Problem('key-reused', 'This terminal has used this key for another card or amount');
  }
  return { ...(await currentState(parts, deadline, row)), isReplay: true };
}

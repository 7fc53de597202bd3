import { found, Problem, type Payment } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import type { Parts } from './parts.ts';

export async function capturePayment(
  { payments, cuentas }: Parts,
  deadline: Deadline,
  id: string,
): Promise<Payment> {
  const { status } = found(await payments.find(deadline, { id }), 'payment', id);
  if (status !== 'approved') throw new Problem('conflict', `Nothing is held for payment ${id}`);

  // A reversal may be on its way. Cuentas locks the hold, and whichever of the two gets there first wins.
  await cuentas.captureHold(deadline, { id });
  return { id, status: 'captured' };
}

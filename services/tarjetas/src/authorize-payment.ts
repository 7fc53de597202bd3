import type { Payment, Purchase, Replayable } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import type { Parts } from './parts.ts';
import { currentState, replay } from './payment-state.ts';

/** What the later steps and the answer's way back need. A step that cannot leave this much is not started. */
const HOLD_RESERVE_MS = 150;
const DECISION_RESERVE_MS = 50;

export async function authorizePayment(
  parts: Parts,
  deadline: Deadline,
  purchase: Purchase,
): Promise<Replayable<Payment>> {
  const { payments, antifraude, cuentas } = parts;

  // Of all the copies of a request, only the one that inserts the row goes on.
  const start = await payments.start(deadline, purchase);
  if (!start.isNew) return replay(parts, deadline, start.payment, purchase);
  if (start.payment.status !== 'started') return currentState(parts, deadline, start.payment);
  const payment = { ...purchase, id: start.payment.id, accountId: start.accountId };

  const verdict = await antifraude.screen(deadline.reserving(HOLD_RESERVE_MS), payment);
  if (verdict.status !== 'clear') return payments.decline(deadline, payment, verdict);

  // The hold goes last: it is the only step that touches the customer's money.
  const hold = await cuentas.placeHold(deadline.reserving(DECISION_RESERVE_MS), payment);

  // There is no `catch` that releases. If anything above throws, or this process dies, the row stays
  // `started`, and the sweeper declines it and releases whatever was held.
  return payments.decide(deadline, payment, hold);
}

import { Problem, type Replayable, type Transfer, type TransferOrder } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import type { Parts } from './parts.ts';
import type { Persistence } from './policies.ts';

const DECISION_RESERVE_MS = 100;

export interface Sending extends TransferOrder {
  persistence: Persistence;
}

export async function sendTransfer(
  parts: Parts,
  deadline: Deadline,
  order: Sending,
): Promise<Replayable<Transfer>> {
  if (order.fromAccountId === order.toAccountId) {
    throw new Problem('invalid-request', 'toAccountId: Must differ from fromAccountId');
  }

  // The money is held first, so that it is still there however long the validation takes.
  const { isNew, isRunning, transfer } = await parts.transfers.start(deadline, order);
  if (isNew)
    return transfer.status === 'pending'
      ? tryTransfer(parts, deadline, transfer, order.persistence)
      : transfer;

  if (transfer.toAccountId !== order.toAccountId || transfer.amountCents !== order.amountCents) {
    throw new Problem('key-reused', 'This account has used this key for another beneficiary or amount');
  }
  if (isRunning) throw new Problem('in-progress', `Transfer ${transfer.id} is being validated`);
  return { ...transfer, isReplay: true };
}

/** Asks Antifraude once and acts on the answer. The first request and the reconciler both come through here. */
export async function tryTransfer(
  { transfers, antifraude }: Parts,
  deadline: Deadline,
  { id, toAccountId, amountCents, tries }: Transfer,
  persistence: Persistence,
): Promise<Transfer> {
  const validation = { beneficiaryId: toAccountId, amountCents };
  const verdict = await antifraude.validate(deadline.reserving(DECISION_RESERVE_MS), validation);
  if (verdict.status === 'clear') return transfers.advance(deadline, { id, status: 'completed' });
  if (verdict.status === 'fraud')
    return transfers.advance(deadline, { id, status: 'rejected', reason: 'fraud' });

  if (tries >= persistence.tries) return transfers.advance(deadline, { id, status: 'needs-review' });
  const waitMs = Math.ceil(Math.min(persistence.firstWaitMs * 2 ** tries, persistence.maxWaitMs));
  return transfers.advance(deadline, { id, status: 'pending', waitMs });
}

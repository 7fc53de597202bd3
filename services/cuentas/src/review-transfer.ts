import { Problem, type Transfer } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import type { Transfers } from './transfer-store.ts';

/** An operator can send a transfer round again, or reject it. Only Antifraude's verdict can complete one. */
export async function reviewTransfer(
  transfers: Transfers,
  deadline: Deadline,
  id: string,
  action: 'retry' | 'reject',
): Promise<Transfer> {
  const step =
    action === 'retry'
      ? ({ status: 'pending' } as const)
      : ({ status: 'rejected', reason: 'operator' } as const);
  const transfer = await transfers.advance(deadline, { id, ...step, isOperator: true });
  if (transfer.status !== step.status)
    throw new Problem('conflict', `Transfer ${id} is already ${transfer.status}`);
  return transfer;
}

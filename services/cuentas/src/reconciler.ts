import { CALLER_PATIENCE_MS, type Transfer } from '@bcps/contracts';
import type { Toolkit } from '@bcps/runtime';
import type { Parts } from './parts.ts';
import * as policies from './policies.ts';
import { tryTransfer } from './send-transfer.ts';

const RECONCILE_EVERY_MS = 250;
const TRANSFERS_PER_ROUND = 10;

/** Finishes the transfers that Antifraude could not answer for. Every replica runs it. */
export function startReconciler({ enforce, every }: Toolkit, parts: Parts): void {
  const reconcile = enforce(
    policies.reconciling,
    (deadline, { transfer, persistence }: { transfer: Transfer; persistence: policies.Persistence }) =>
      tryTransfer(parts, deadline.atMost(CALLER_PATIENCE_MS), transfer, persistence),
  );

  every('reconcile', RECONCILE_EVERY_MS, async (deadline) => {
    const due = await parts.transfers.takeDue(deadline, TRANSFERS_PER_ROUND);
    const tries = due.map((transfer) => reconcile(deadline, { transfer, persistence: policies.PERSISTENCE }));
    const failure = (await Promise.allSettled(tries)).find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
    return due.length === TRANSFERS_PER_ROUND;
  });
}

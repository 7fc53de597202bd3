import { cuentasApi as api } from '@bcps/contracts';
import type { Enforce } from '@bcps/defences';
import { lane, route, type Route } from '@bcps/runtime';
import type { Parts } from './parts.ts';
import * as policies from './policies.ts';
import { reviewTransfer } from './review-transfer.ts';
import { sendTransfer, type Sending } from './send-transfer.ts';

export function routesOf(parts: Parts, enforce: Enforce): Route[] {
  const { accounts, holds, transfers } = parts;
  const place = enforce(policies.placing, holds.place);
  const send = enforce(policies.transferring, (deadline, order: Sending) =>
    sendTransfer(parts, deadline, order),
  );
  const settle = lane(enforce, policies.settling);
  const attend = lane(enforce, policies.attending);

  return [
    route(api.placeHold, (deadline, hold) => place(deadline, { ...hold, ttlMs: policies.HOLD_TTL_MS })),
    settle(api.captureHold, holds.capture),
    settle(api.releaseHold, holds.release),
    attend(api.findHold, holds.find),

    attend(api.openAccount, accounts.open),
    attend(api.findAccount, accounts.find),
    attend(api.listHolds, async (deadline, request) => {
      await accounts.find(deadline, request);
      return holds.list(deadline, request);
    }),

    route(api.transfer, (deadline, order) => send(deadline, { ...order, persistence: policies.PERSISTENCE })),
    attend(api.findTransfer, transfers.find),
    attend(api.listTransfers, transfers.list),
    attend(api.retryTransfer, (deadline, { id }) => reviewTransfer(transfers, deadline, id, 'retry')),
    attend(api.rejectTransfer, (deadline, { id }) => reviewTransfer(transfers, deadline, id, 'reject')),
  ];
}

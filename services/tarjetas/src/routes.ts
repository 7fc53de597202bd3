import { found, tarjetasApi as api, type Purchase } from '@bcps/contracts';
import { Slots, type Enforce } from '@bcps/defences';
import { lane, route, type Route } from '@bcps/runtime';
import { authorizePayment } from './authorize-payment.ts';
import { capturePayment } from './capture-payment.ts';
import { issueCard } from './issue-card.ts';
import type { Parts } from './parts.ts';
import { currentState } from './payment-state.ts';
import * as policies from './policies.ts';

export function routesOf(parts: Parts, enforce: Enforce): Route[] {
  const { payments, cards } = parts;
  // Payments and card blocks share these, first come first served. That is how one can starve the other.
  const slots = new Slots(policies.SLOTS);
  const authorize = enforce(policies.authorizing(slots), (deadline, purchase: Purchase) =>
    authorizePayment(parts, deadline, purchase),
  );
  const setBlocked = enforce(policies.blocking(slots), cards.setBlocked);
  const capture = enforce(policies.capturing, (deadline, id: string) => capturePayment(parts, deadline, id));
  const attend = lane(enforce, policies.attending);

  return [
    route(api.authorize, authorize),
    route(api.reverse, enforce(policies.reversing, payments.reverse)),
    route(api.capture, (deadline, { id }) => capture(deadline, id)),
    route(api.block, (deadline, { id }) => setBlocked(deadline, { id, isBlocked: true })),
    route(api.unblock, (deadline, { id }) => setBlocked(deadline, { id, isBlocked: false })),
    attend(api.issueCard, (deadline, { accountId }) => issueCard(parts, deadline, accountId)),
    attend(api.findCard, (deadline, { id }) => cards.find(deadline, id)),
    attend(api.findPayment, async (deadline, { id }) =>
      currentState(parts, deadline, found(await payments.find(deadline, { id }), 'payment', id)),
    ),
  ];
}

import type { Deadline } from '@bcps/deadline';
import {
  breaker,
  bulkhead,
  enforce,
  reasonOfStatus,
  retry,
  timeout,
  Unavailable,
  type Policy,
} from '@bcps/defences';
import { CHARGES_URL, type Order } from './shop.ts';

/** No fallback: only the provider knows whether the card was charged. */
const charging: Policy = {
  name: 'charging',
  isIdempotent: true, // Every attempt carries the order's id as its key.
  defences: [
    retry({ attempts: 3, delayMs: 50 }),
    bulkhead({ slots: 20 }),
    breaker({ minCalls: 20 }),
    timeout({ ms: 1_500 }), // Above the provider's healthy p99. Measure your own.
  ],
};

async function chargeOnce(deadline: Deadline, order: Order): Promise<'paid' | 'declined'> {
  const status = await deadline.run(async (signal) => {
    const response = await fetch(CHARGES_URL, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'idempotency-key': order.id, ...deadline.toHeaders() },
      body: JSON.stringify(order.purchase),
      signal,
    });
    await response.arrayBuffer(); // An unread body can block its connection.
    return response.status;
  });
  if (status < 300) return 'paid';
  // "No" is an answer, so it is returned: it must not be retried, or count against the breaker.
  if (status === 402) return 'declined';
  // A 409 means that the provider is still working on an earlier attempt, so it is worth asking again.
  throw new Unavailable(status === 409 ? 'in-progress' : reasonOfStatus(status));
}

/** Enforced once, because the result holds the breaker's window and the bulkhead's slots. */
export const charge = enforce(charging, chargeOnce);

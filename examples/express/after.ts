// The same shop with a deadline, an idempotency key, and defences around its payment provider.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Deadline, DeadlineExceeded, MalformedDeadline } from '@bcps/deadline';
import { FAILURES, reasonOf } from '@bcps/defences';
import express, { type NextFunction, type Request, type Response } from 'express';
import { charge } from './payments.ts';
import { Purchase, serve, type Order } from './shop.ts';

/** By idempotency key. In production this is a table, unique on customer and key, that outlives the process. */
const orders = new Map<string, Order>();
const app = express().use(express.json());

app.post('/orders', async (req, res) => {
  // Capped, because a caller may send no deadline, or a huge one.
  const deadline = Deadline.fromRequest(req, res).atMost(5_000);
  deadline.throwIfOver();

  const purchase = Purchase.safeParse(req.body).data;
  if (!purchase) return res.status(400).json({ error: 'Send an item and amountCents' });
  const key = req.get('idempotency-key');
  if (!key) return res.status(400).json({ error: 'Send an Idempotency-Key' });

  // The key is claimed before the first `await`, so no copy of the request can slip in between.
  const order: Order = orders.get(key) ?? { id: randomUUID(), purchase, status: 'unsettled' };
  orders.set(key, order);
  if (!isDeepStrictEqual(order.purchase, purchase))
    return res.status(422).json({ error: 'Key already used' });
  if (order.status === 'charging') return res.status(409).json({ error: 'Still in progress' });

  if (order.status === 'unsettled') await settle(deadline.reserving(50), order);
  return res.status(201).json(order);
});

async function settle(deadline: Deadline, order: Order): Promise<void> {
  order.status = 'charging';
  try {
    order.status = await charge(deadline, order);
  } catch (error) {
    // The card may have been charged. The order stays, so that a retry asks again under the same id.
    order.status = 'unsettled';
    throw error;
  }
}

app.get('/orders', (_req, res) => res.json([...orders.values()]));

app.use((error: unknown, _req: Request, res: Response, next: NextFunction) => {
  if (error instanceof MalformedDeadline) res.status(400).json({ error: error.message });
  else if (error instanceof DeadlineExceeded) res.status(504).json({ error: error.message });
  else if (!FAILURES[reasonOf(error)].isTransient) next(error);
  else res.status(503).set('retry-after', '1').json({ error: 'Try again with the same key' });
});

serve(app);

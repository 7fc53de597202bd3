// A shop that works well for as long as its payment provider does. Do not copy this one.
import { randomUUID } from 'node:crypto';
import express from 'express';
import { CHARGES_URL, Purchase, serve, type Order } from './shop.ts';

async function charge(purchase: Purchase): Promise<'paid' | 'declined'> {
  for (let attempt = 1; attempt <= 5; attempt++) {
    const response = await fetch(CHARGES_URL, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(purchase),
    });
    if (response.ok) return 'paid';
    if (response.status === 402) return 'declined';
  }
  throw new Error('The payment provider is down');
}

const orders: Order[] = [];
const app = express().use(express.json());

app.post('/orders', async (req, res) => {
  const purchase = Purchase.safeParse(req.body).data;
  if (!purchase) return res.status(400).json({ error: 'Send an item and amountCents' });

  const order = { id: randomUUID(), purchase, status: await charge(purchase) };
  orders.push(order);
  return res.status(201).json(order);
});

app.get('/orders', (_req, res) => res.json(orders));

serve(app);

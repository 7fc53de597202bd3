import { z } from 'zod';
import { endpoint } from './endpoint.ts';
import { Amount, Id, IdempotencyKey } from './values.ts';

export const DeclineReason = z.enum([
  'unknown-card',
  'card-blocked',
  'fraud',
  'insufficient-funds',
  'antifraude-unavailable',
  'cuentas-unavailable',
  'out-of-time',
]);
export type DeclineReason = z.infer<typeof DeclineReason>;

export const Payment = z.object({
  id: z.string(),
  status: z.enum(['approved', 'declined', 'reversed', 'captured', 'expired']),
  reason: DeclineReason.optional(),
});
export type Payment = z.infer<typeof Payment>;

export const purchaseFields = { terminalId: Id, cardId: Id, amountCents: Amount };

export const gatewayApi = {
  pay: endpoint('POST /payments', {
    summary: 'Authorize a purchase and hold its money. Only a 200 is final; otherwise repeat or reverse',
    isKeyed: true,
    fields: purchaseFields,
    output: Payment,
    problems: ['in-progress', 'key-reused'],
  }),
  findPayment: endpoint('GET /payments/:id', {
    summary: 'The current state of a payment',
    params: { id: Id },
    output: Payment,
    problems: ['not-found', 'in-progress'],
  }),
  capture: endpoint('POST /payments/:id/capture', {
    summary: 'Take the money that a payment holds',
    params: { id: Id },
    refusesFields: true,
    output: Payment,
    problems: ['not-found', 'conflict'],
  }),
  reverse: endpoint('POST /reversals', {
    summary: 'Undo a payment whose approval the terminal did not see, even one that has not arrived yet',
    fields: { terminalId: Id, idempotencyKey: IdempotencyKey },
    output: z.object({ paymentId: z.string() }),
    status: 202,
  }),
};

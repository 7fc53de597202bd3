import { z } from 'zod';
import { endpoint, type InputOf } from './endpoint.ts';
import { gatewayApi, Payment, purchaseFields } from './tpv-gateway.ts';
import { Id, IdempotencyKey } from './values.ts';

export const Card = z.object({ id: z.string(), accountId: z.string(), isBlocked: z.boolean() });
export type Card = z.infer<typeof Card>;

const aboutCard = { params: { id: Id }, output: Card, problems: ['not-found'] } as const;

export const tarjetasApi = {
  issueCard: endpoint('POST /cards', {
    summary: 'Issue a card for an account',
    fields: { accountId: Id },
    output: Card,
    status: 201,
    problems: ['unknown-account'],
  }),
  findCard: endpoint('GET /cards/:id', { summary: 'A card', ...aboutCard }),
  block: endpoint('POST /cards/:id/block', {
    summary: 'Block a card. Once this answers, no payment with it is approved',
    ...aboutCard,
  }),
  unblock: endpoint('POST /cards/:id/unblock', { summary: 'Unblock a card', ...aboutCard }),

  authorize: endpoint('POST /payments', {
    summary: 'Authorize a purchase, for the gateway',
    fields: { ...purchaseFields, idempotencyKey: IdempotencyKey },
    output: Payment,
    problems: gatewayApi.pay.problems,
  }),
  findPayment: gatewayApi.findPayment,
  capture: gatewayApi.capture,
  reverse: gatewayApi.reverse,
};

export type Purchase = InputOf<typeof tarjetasApi.authorize>;
export type Reversal = InputOf<typeof tarjetasApi.reverse>;

import { z } from 'zod';
import { endpoint, type InputOf } from './endpoint.ts';
import { Amount, Balance, Id, Name, pageOf, pageQuery } from './values.ts';

export const Account = z.object({
  id: z.string(),
  holder: z.string(),
  balanceCents: z.int(),
  heldCents: z.int(),
  availableCents: z.int(),
});
export type Account = z.infer<typeof Account>;

export const Hold = z.object({
  id: z.string().describe('The id of the payment or transfer that it is for'),
  status: z.enum(['held', 'refused', 'captured', 'released', 'expired']),
  accountId: z
    .string()
    .nullable()
    .describe('Null, as is the amount, if it was released before it was placed'),
  amountCents: z.int().nullable(),
  expiresAt: z.string().nullable().describe('Null for a transfer, whose hold lasts until it is decided'),
});
export type Hold = z.infer<typeof Hold>;

export const TransferStatus = z.enum(['completed', 'rejected', 'pending', 'needs-review']);

export const Transfer = z.object({
  id: z.string(),
  status: TransferStatus,
  reason: z
    .enum(['unknown-account', 'unknown-beneficiary', 'insufficient-funds', 'fraud', 'operator'])
    .optional(),
  fromAccountId: z.string(),
  toAccountId: z.string(),
  amountCents: z.int(),
  tries: z.int().describe('How many times the reconciler has asked Antifraude'),
});
export type Transfer = z.infer<typeof Transfer>;

/** A transfer's hold is out of reach here: only the transfer itself may move it. */
const aboutHold = {
  params: { id: z.string().regex(/^pay_[0-9a-f]{32}$/, 'Must be a payment id') },
  output: Hold,
};
const aboutTransfer = { params: { id: Id }, output: Transfer };
const isUnfinished = ({ status }: Transfer): boolean => status === 'pending' || status === 'needs-review';

export const cuentasApi = {
  openAccount: endpoint('POST /accounts', {
    summary: 'Open an account',
    fields: { holder: Name, balanceCents: Balance },
    output: Account,
    status: 201,
  }),
  findAccount: endpoint('GET /accounts/:id', {
    summary: 'An account and its balance',
    params: { id: Id },
    output: Account,
    problems: ['not-found'],
  }),
  listHolds: endpoint('GET /accounts/:id/holds', {
    summary: 'What is holding money in an account, oldest first',
    params: { id: Id },
    fields: pageQuery,
    output: pageOf(Hold),
    problems: ['not-found'],
  }),

  placeHold: endpoint('PUT /holds/:id', {
    summary: 'Hold money for a payment, at most once',
    ...aboutHold,
    fields: { accountId: Id, amountCents: Amount },
    problems: ['key-reused'],
  }),
  findHold: endpoint('GET /holds/:id', { summary: 'A hold', ...aboutHold, problems: ['not-found'] }),
  captureHold: endpoint('POST /holds/:id/capture', {
    summary: 'Take the money of a hold',
    ...aboutHold,
    refusesFields: true,
    problems: ['conflict'],
  }),
  releaseHold: endpoint('POST /holds/:id/release', {
    summary: 'Give back the money of a hold, or stop it from ever being placed',
    ...aboutHold,
  }),

  transfer: endpoint('POST /transfers', {
    summary:
      'Move money to another account. It is pending, with the money held, while Antifraude cannot answer',
    isKeyed: true,
    fields: { fromAccountId: Id, toAccountId: Id, amountCents: Amount },
    output: Transfer,
    isUnfinished,
    problems: ['in-progress', 'key-reused'],
  }),
  findTransfer: endpoint('GET /transfers/:id', {
    summary: 'A transfer',
    ...aboutTransfer,
    isUnfinished,
    problems: ['not-found'],
  }),
  listTransfers: endpoint('GET /transfers', {
    summary: 'Transfers that are not final, oldest first. `needs-review` is the dead letter',
    fields: { status: TransferStatus.extract(['pending', 'needs-review']).optional(), ...pageQuery },
    output: pageOf(Transfer),
  }),
  retryTransfer: endpoint('POST /transfers/:id/retry', {
    summary: 'Give an unfinished transfer a new round of tries',
    ...aboutTransfer,
    isUnfinished,
    problems: ['not-found', 'conflict'],
  }),
  rejectTransfer: endpoint('POST /transfers/:id/reject', {
    summary: 'Reject an unfinished transfer and give its money back',
    ...aboutTransfer,
    problems: ['not-found', 'conflict'],
  }),
};

export type HoldRequest = InputOf<typeof cuentasApi.placeHold>;
export type TransferOrder = InputOf<typeof cuentasApi.transfer>;

import { z } from 'zod';
import { endpoint, type InputOf } from './endpoint.ts';
import { Amount, Id } from './values.ts';

export const Verdict = z.object({ status: z.enum(['clear', 'fraud']) });
export type Verdict = z.infer<typeof Verdict>;

const Suspect = z.object({ kind: z.enum(['terminals', 'beneficiaries']), id: Id });
export type Suspect = z.infer<typeof Suspect>;

const aboutSuspect = { params: Suspect.shape, output: Suspect.extend({ isDenied: z.boolean() }) };

export const antifraudeApi = {
  screen: endpoint('POST /screenings', {
    summary: 'Judge a card payment. It changes nothing, so it is safe to repeat',
    fields: { terminalId: Id, amountCents: Amount },
    output: Verdict,
  }),
  validate: endpoint('POST /validations', {
    summary: 'Judge a transfer and its beneficiary. It changes nothing, so it is safe to repeat',
    fields: { beneficiaryId: Id, amountCents: Amount },
    output: Verdict,
  }),
  deny: endpoint('PUT /deny-list/:kind/:id', {
    summary: 'Deny a terminal or a beneficiary',
    ...aboutSuspect,
  }),
  allow: endpoint('DELETE /deny-list/:kind/:id', { summary: 'Take one off the deny list', ...aboutSuspect }),
};

export type Screening = InputOf<typeof antifraudeApi.screen>;
export type Validation = InputOf<typeof antifraudeApi.validate>;

import { idFrom } from '@bcps/runtime';
import { block, pay, reverse, transfer, type Manners, type Purchase } from '../../../k6/lib/terminal.ts';
import { ask, type Wire } from '../../../k6/lib/wire.ts';
import type { Urls } from '../bank/bank.ts';
import type { Customer } from '../bank/customers.ts';
import type { Journal, Sale } from './journal.ts';
import type { Tally } from './tally.ts';

/** Under the 5,000 € at which Antifraude declines. */
const MAX_TRANSFER_CENTS = 400_000;

export interface TillSpec {
  readonly urls: Urls;
  readonly manners: Manners;
  /** Loses, delays and duplicates. */
  readonly wire: Wire;
  /** Does not, because opening an account has no key. */
  readonly setUpWire: Wire;
  readonly tally: Tally;
}

/** Does what terminals and apps do, and writes in the journal what each was told. */
export class Till {
  readonly journal: Journal = { sales: [], transfers: [], blocks: [] };
  readonly #spec: TillSpec;

  constructor(spec: TillSpec) {
    this.#spec = spec;
  }

  get manners(): Manners {
    return this.#spec.manners;
  }

  /** `done` resolves when the customer has her answer, or has given up. */
  sell(purchase: Purchase, manners = this.manners): { sale: Sale; done: Promise<unknown> } {
    const { wire, urls, tally } = this.#spec;
    const { terminalId, key, amountCents } = purchase;
    const sale: Sale = { id: idFrom('pay', terminalId, key), terminalId, key, amountCents, saw: 'nothing' };
    this.journal.sales.push(sale);
    tally.payments++;
    // The caller reverses, because `pay` does not say whether its reversal was acknowledged.
    const done = pay(wire, { ...manners, reverses: false }, urls['tpv-gateway'], purchase, (outcome) => {
      if (outcome.status !== 'failed') sale.saw = outcome.status === 'approved' ? 'approved' : 'refused';
      tally[({ approved: 'approved', refused: 'declined', nothing: 'unanswered' } as const)[sale.saw]]++;
      if (outcome.reason === 'insufficient-funds') tally.refusedForFunds++;
    });
    return { sale, done };
  }

  async reverse(sale: Sale): Promise<void> {
    const { wire, urls, tally } = this.#spec;
    if (!this.manners.reverses || sale.reversal) return;
    sale.reversal = 'sent';
    const isAcknowledged = await reverse(wire, urls['tpv-gateway'], sale);
    if (isAcknowledged) sale.reversal = 'acknowledged';
    tally[isAcknowledged ? 'reversals' : 'unacknowledgedReversals']++;
  }

  async capture(sale: Sale, replica: number): Promise<void> {
    const { wire, urls, tally } = this.#spec;
    sale.capture ??= 'sent';
    const url = `${urls['tpv-gateway'][replica] ?? ''}/payments/${sale.id}/capture`;
    const { status } = await wire({ method: 'POST', url, timeoutMs: this.manners.timeout, name: 'capture' });
    if (status === 409) tally.capturesRefused++;
    if (status !== 200) return;
    sale.capture = 'acknowledged';
    tally.captures++;
  }

  async block(cardId: string): Promise<void> {
    const { wire, urls, tally } = this.#spec;
    if ((await block(wire, this.manners, urls.tarjetas, cardId)).status === 'failed') return;
    this.journal.blocks.push({ cardId, acknowledgedAtMs: Date.now() });
    tally.blocks++;
  }

  async transfer(key: string, fromAccountId: string, toAccountId: string, minCents = 1): Promise<void> {
    const { wire, urls, tally } = this.#spec;
    const amountCents = minCents + (tally.transfers++ % MAX_TRANSFER_CENTS);
    const order = { fromAccountId, toAccountId, amountCents };
    const { status } = await transfer(wire, this.manners, urls.cuentas, { key, ...order });
    this.journal.transfers.push({ ...order, told: status });
  }

  /** Nothing, if the bank is in no state to open an account. */
  async enrol(balanceCents: number, replica: number): Promise<Customer | undefined> {
    const { setUpWire, urls } = this.#spec;
    const create = async (url: string, body: object): Promise<string> =>
      (await ask<{ id: string }>(setUpWire, 'POST', url, body)).id;
    try {
      const accountId = await create(`${urls.cuentas[replica] ?? ''}/accounts`, {
        holder: 'A passer-by',
        balanceCents,
      });
      return { accountId, cardId: await create(`${urls.tarjetas[replica] ?? ''}/cards`, { accountId }) };
    } catch {
      return undefined;
    }
  }
}

import { randomUUID } from 'node:crypto';
import { Problem } from '@bcps/contracts';
import { block, transfer, type Outcome } from '../../../k6/lib/terminal.ts';
import type { Bank } from '../bank/bank.ts';
import { ANA_PAYS_CENTS, ANA_SENDS_CENTS, type Phones } from './messages.ts';
import { cutShort, type Owed, type Tills } from './tills.ts';

export const ERRANDS = ['pay', 'top-up', 'block', 'unblock', 'send-to-luis', 'send-to-mule'] as const;
export type ErrandName = (typeof ERRANDS)[number];

/** If Ana cannot pay, a deposit leaves her with 1,000 €. It is booked like any other, but the API has no way to. */
const TOP_UP = `
  SELECT cuentas.book($1, 'bank:deposits', id, 100000 - balance_cents + held_cents)
  FROM cuentas.accounts WHERE id = 'acc_ana' AND balance_cents - held_cents < ${ANA_PAYS_CENTS}`;

const LIVE_CARD = `SELECT id FROM tarjetas.cards WHERE id = 'card_luis' AND NOT is_blocked`;

const ANAS_TILL = 'anas-shop';

/** Purchases of Ana's that failed at the till and stand approved, perhaps since before the lab last stopped. */
const UNREVERSED = `
  SELECT payments.terminal_id AS "terminalId", payments.idempotency_key AS key
  FROM cuentas.holds JOIN tarjetas.payments USING (id) JOIN lab.sightings USING (terminal_id, idempotency_key)
  WHERE account_id = 'acc_ana' AND holds.status = 'held' AND terminal_id = '${ANAS_TILL}' AND saw = 'nothing'`;

/** What Ana and Luis do with their phones at one bank, and what they were last told. */
export class Errands {
  readonly #bank: Bank;
  readonly #tills: Tills;
  phones: Phones = {};

  constructor(bank: Bank, tills: Tills) {
    this.#bank = bank;
    this.#tills = tills;
  }

  /** Twins are given the same key, and so the same luck. What the customer is told arrives on her phone. */
  async start(errand: ErrandName, key: string): Promise<void> {
    const { urls } = this.#bank.address;
    const tills = this.#tills;
    if (errand === 'top-up') await this.#bank.books.query(TOP_UP, [`top-up:${randomUUID()}`]);
    else if (errand === 'unblock') await this.#unblock();
    else if (errand === 'block') this.#block();
    else if (errand === 'pay') this.#pay(key);
    else {
      const toAccountId = errand === 'send-to-mule' ? 'acc_mule' : 'acc_luis';
      const order = { key, fromAccountId: 'acc_ana', toAccountId, amountCents: ANA_SENDS_CENTS };
      this.#follow('transfer', () => transfer(tills.wire(), tills.manners, urls.cuentas, order));
    }
  }

  /** An operator's decision on a transfer in the dead letter. */
  review(id: string, decision: 'retry' | 'reject'): Promise<void> {
    return this.#post('cuentas', `/transfers/${encodeURIComponent(id)}/${decision}`);
  }

  reset(): void {
    this.phones = {};
    this.#bank.books.query<Owed>(UNREVERSED).then(
      (owed) => this.#tills.oweAna(owed),
      () => undefined,
    );
  }

  #pay(key: string): void {
    if (this.#isWaiting('purchase')) return;
    const purchase = { key, terminalId: ANAS_TILL, cardId: 'card_ana', amountCents: ANA_PAYS_CENTS };
    void this.#tills.sell(purchase, (sale) => {
      if (!sale.outcome || this.phones.purchase?.id === sale.id)
        this.phones = { ...this.phones, purchase: sale };
    });
  }

  #block(): void {
    if (this.#isWaiting('block')) return;
    const [tills, { books, address }] = [this.#tills, this.#bank];
    this.phones = { ...this.phones, wasCardLive: false };
    // Not awaited: Luis must be able to try even while Postgres does not answer.
    books.query(LIVE_CARD).then(
      (cards) => (this.phones = { ...this.phones, wasCardLive: cards.length > 0 }),
      () => undefined,
    );
    this.#follow('block', () => block(tills.wire(), tills.manners, address.urls.tarjetas, 'card_luis'));
  }

  async #unblock(): Promise<void> {
    await this.#post('tarjetas', '/cards/card_luis/unblock');
    if (!this.#isWaiting('block')) this.phones = { ...this.phones, block: undefined };
  }

  #isWaiting(screen: 'purchase' | 'block' | 'transfer'): boolean {
    return this.phones[screen] !== undefined && !this.phones[screen].outcome;
  }

  #follow(screen: 'block' | 'transfer', ask: () => Promise<Outcome>): void {
    if (this.#isWaiting(screen)) return;
    const errand = { startMs: Date.now() };
    this.phones = { ...this.phones, [screen]: errand };
    void ask()
      .catch(() => cutShort(errand.startMs))
      .then((outcome) => {
        if (this.phones[screen] === errand)
          this.phones = { ...this.phones, [screen]: { ...errand, outcome } };
      });
  }

  async #post(service: 'tarjetas' | 'cuentas', path: string): Promise<void> {
    const url = `${this.#bank.address.urls[service][0] ?? ''}${path}`;
    const { status } = await this.#tills.wire()({ method: 'POST', url, timeoutMs: 5_000, name: path });
    if (status >= 200 && status < 300) return;
    const what = status === 0 ? 'did not answer within 5 s' : `answered ${status}`;
    throw new Problem(
      status >= 400 && status < 500 ? 'conflict' : 'unavailable',
      `${service} of ${this.#bank.name} ${what}`,
    );
  }
}

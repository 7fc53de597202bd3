import { idFrom } from '@bcps/runtime';
import { pay, reverse, type Manners, type Outcome, type Purchase } from '../../../k6/lib/terminal.ts';
import type { Wire } from '../../../k6/lib/wire.ts';
import type { Bank } from '../bank/bank.ts';
import { sawOf } from '../lessons/arm-run.ts';
import { openWire } from '../node-wire.ts';
import type { Sale } from './messages.ts';
import type { Sales } from './sales.ts';

/** Each one holds a socket, here and in every service that it has reached. */
const MAX_IN_FLIGHT = 2_000;
const MAX_OWED = 50_000;
const REVERSALS_AT_ONCE = 8;
/** Past this, the gateway's own sample fills the list of payments. */
const MAX_TRACED_A_SECOND = 10;
const RECORD_EVERY_MS = 250;

export type Owed = Pick<Purchase, 'terminalId' | 'key'>;

/** The console's card terminals at one bank. A reversal that they cannot send is stored, and forwarded later. */
export class Tills {
  readonly #bank: Bank;
  readonly #sales: Sales;
  readonly #connection = openWire();
  readonly #recording = setInterval(() => this.#record(), RECORD_EVERY_MS).unref();
  readonly #unrecorded: (Owed & { saw: ReturnType<typeof sawOf> })[] = [];
  readonly #owedToAna: Owed[] = [];
  #owedToShoppers: Owed[] = [];
  #shift = { isOver: false };
  #inFlight = 0;
  #forwarding = 0;
  #traced = { second: 0, count: 0 };
  skipped = 0;

  constructor(bank: Bank, sales: Sales) {
    this.#bank = bank;
    this.#sales = sales;
  }

  get reversalsOwed(): number {
    return this.#owedToAna.length + this.#owedToShoppers.length;
  }

  get manners(): Manners {
    // Reversing is left to `forwardReversals`, which goes by the setting of that moment.
    return { ...this.#bank.settings.terminal, reverses: false };
  }

  /** Rejects after the next reset, so that a terminal which is still repeating falls silent. */
  wire(headers: Readonly<Record<string, string>> = {}): Wire {
    const shift = this.#shift;
    return (request) =>
      shift.isOver
        ? Promise.reject(new Error('The bank has been reset'))
        : this.#connection.wire({ ...request, headers: { ...request.headers, ...headers } });
  }

  /** `onAnasSale` makes it Ana's, which is always sent and always traced. */
  async sell(purchase: Purchase, onAnasSale?: (sale: Sale) => void): Promise<void> {
    if (!onAnasSale && this.#inFlight >= MAX_IN_FLIGHT) {
      this.skipped++;
      return;
    }
    const { terminalId, key } = purchase;
    const shift = this.#shift;
    const startMs = Date.now();
    // The payment's id names its trace too, so that a hold leads to its waterfall.
    const id = onAnasSale || this.#mayTrace() ? idFrom('pay', terminalId, key).slice(4) : undefined;
    const tell = (ending: { outcome?: Outcome }): void => {
      if (!id) return;
      const sale = { id, isAnas: Boolean(onAnasSale), startMs, ...ending };
      this.#sales.note(sale);
      onAnasSale?.(sale);
    };

    tell({});
    this.#inFlight++;
    const wire = this.wire(id ? { traceparent: `00-${id}-${id.slice(0, 16)}-01` } : {});
    const outcome = await pay(wire, this.manners, this.#gateways, purchase).catch(() => cutShort(startMs));
    this.#inFlight--;
    tell({ outcome });
    this.#unrecorded.push({ terminalId, key, saw: sawOf(outcome.status) });
    if (outcome.status !== 'failed') return;

    const owed = onAnasSale ? this.#owedToAna : shift.isOver ? [] : this.#owedToShoppers;
    if (owed.length < MAX_OWED) owed.push({ terminalId, key });
    this.forwardReversals();
  }

  oweAna(reversals: readonly Owed[]): void {
    this.#owedToAna.push(...reversals);
    this.forwardReversals();
  }

  /** Sends what is owed, Ana's first, for as long as reversals are on. */
  forwardReversals(): void {
    while (!this.#shift.isOver && this.#bank.settings.reversals && this.#forwarding < REVERSALS_AT_ONCE) {
      const queue = this.#owedToAna.length > 0 ? this.#owedToAna : this.#owedToShoppers;
      const owed = queue.shift();
      if (!owed) return;
      void this.#forward(owed, queue);
    }
  }

  /** The shoppers' reversals are queued work, which a reset drops. Ana gets her money back. */
  reset(): void {
    this.#shift.isOver = true;
    this.#shift = { isOver: false };
    this.#owedToShoppers = [];
    this.skipped = 0;
  }

  async close(): Promise<void> {
    this.#shift.isOver = true;
    clearInterval(this.#recording);
    this.#record();
    await this.#connection.close();
  }

  get #gateways(): readonly string[] {
    return this.#bank.address.urls['tpv-gateway'];
  }

  async #forward(owed: Owed, queue: Owed[]): Promise<void> {
    this.#forwarding++;
    if (!(await reverse(this.wire(), this.#gateways, owed).catch(() => false))) queue.push(owed);
    this.#forwarding--;
    this.forwardReversals();
  }

  #record(): void {
    this.#bank.books.record(this.#unrecorded.splice(0), 'terminal');
  }

  #mayTrace(): boolean {
    const second = Math.floor(Date.now() / 1_000);
    if (second !== this.#traced.second) this.#traced = { second, count: 0 };
    return ++this.#traced.count <= MAX_TRACED_A_SECOND;
  }
}

/** What a customer is told when a reset ends her errand. */
export const cutShort = (startMs: number): Outcome => ({
  status: 'failed',
  reason: 'reset',
  durationMs: Date.now() - startMs,
  attempts: 1,
});

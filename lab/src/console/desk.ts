import { MAX_CENTS } from '@bcps/contracts';
import type { Bank } from '../bank/bank.ts';
import { enrol, type Customer } from '../bank/customers.ts';
import type { Host } from '../bank/hosts.ts';
import { findingsOf } from '../check/findings.ts';
import type { Report } from '../link-messages.ts';
import type { Settings } from '../settings/schema.ts';
import { differences } from './differences.ts';
import { Errands } from './errands.ts';
import { LedgerWatch } from './ledger-watch.ts';
import { HISTORY_SECONDS, type BankFrame, type BankSetup, type Mark, type Point } from './messages.ts';
import { Meter } from './meter.ts';
import { Sales } from './sales.ts';
import { Tills } from './tills.ts';
import type { Arrival } from './traffic.ts';

/** Enough that payments seldom queue for the same account's row. */
const SHOPPERS = 32;
const MAX_MARKS = 40;

/** Everything that the console shows of one bank, and does to it. */
export class Desk {
  readonly bank: Bank;
  readonly sales = new Sales();
  readonly errands: Errands;
  readonly history: Point[] = [];
  readonly #meter: Meter;
  readonly #tills: Tills;
  readonly #ledger: LedgerWatch;
  readonly #onChange: () => void;
  #marks: Mark[] = [];
  #settings: Settings;
  #isResetting = false;
  #shoppers: readonly Customer[] = [];

  constructor(bank: Bank, since: Date, onChange: () => void) {
    this.bank = bank;
    this.#onChange = onChange;
    this.#settings = bank.settings;
    this.#meter = new Meter(bank.hosts);
    this.#tills = new Tills(bank, this.sales);
    this.#ledger = new LedgerWatch(bank.books, since);
    this.errands = new Errands(bank, this.#tills);
    bank.hosts.on('report', this.#onReport);
    bank.on('settings', this.#onSettings).on('reset', this.#onReset);
  }

  /** The findings are for this many payments a second, or for the rate that the settings are sized for. */
  setupAt(rate: number | undefined): BankSetup {
    const { name, settings } = this.bank;
    return { name, settings, findings: findingsOf(settings, rate), marks: this.#marks };
  }

  /** Each has the largest balance that the bank allows, so none runs out of money. */
  async enrolShoppers(): Promise<void> {
    if (this.#shoppers.length > 0) return;
    const holders = Array.from({ length: SHOPPERS }, () => 'A shopper');
    this.#shoppers = await enrol(this.bank.address.urls, holders, MAX_CENTS);
  }

  sell({ index, ...sale }: Arrival): void {
    const shopper = this.#shoppers[index % SHOPPERS];
    if (shopper) void this.#tills.sell({ ...sale, cardId: shopper.cardId });
  }

  mark(changes: Mark['changes']): void {
    if (changes.length > 0) this.#marks = [...this.#marks, { atMs: Date.now(), changes }].slice(-MAX_MARKS);
  }

  /** Adds a second to the charts. The database is read only for an audience. */
  sample(isWatched: boolean): Point {
    const point = this.#meter.point((isWatched ? this.#ledger.latest?.orphans.cents : undefined) ?? null);
    if (this.history.push(point) > HISTORY_SECONDS) this.history.shift();
    return point;
  }

  frame(point: Point | undefined): BankFrame {
    void this.#ledger.refresh();
    return {
      ...this.#meter.gauges(),
      ledger: this.#ledger.latest,
      phones: this.errands.phones,
      sales: this.sales.latest,
      reversalsOwed: this.#tills.reversalsOwed,
      skipped: this.#tills.skipped,
      point,
    };
  }

  async close(): Promise<void> {
    this.bank.hosts.off('report', this.#onReport);
    this.bank.off('settings', this.#onSettings).off('reset', this.#onReset);
    await this.#tills.close();
  }

  readonly #onReport = (_host: Host, report: Report): void => {
    this.#meter.add(report);
    this.sales.add(report.spans);
  };

  readonly #onSettings = (settings: Settings): void => {
    this.mark(this.#isResetting ? [['reset', true]] : differences(this.#settings, settings));
    this.#isResetting = false;
    this.#settings = settings;
    this.#tills.forwardReversals();
    this.#onChange();
  };

  readonly #onReset = (): void => {
    this.#isResetting = true;
    this.#tills.reset();
    this.#ledger.reset();
    this.errands.reset();
  };
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Customer } from '../bank/customers.ts';
import type { Background } from './background.ts';
import type { Sale } from './journal.ts';
import type { Till } from './till.ts';

/** One customer's visit. */
export interface Visit {
  readonly till: Till;
  readonly background: Background;
  readonly terminalId: string;
  /** The replica that it tries first. */
  readonly replica: number;
  readonly label: string;
  readonly customer: Customer;
  readonly payee: Customer;
  readonly chance: (name: string) => number;
}

type Errand = (visit: Visit) => Promise<unknown>;

/** About as long as a payment takes, so that what is started within it lands at any step of one. */
const RACE_MS = 80;

const inRace = <Result>({ chance }: Visit, name: string, work: () => Promise<Result>): Promise<Result> =>
  sleep(chance(name) * RACE_MS).then(work);

/** A terminal chooses its first replica by the key's last character. */
const keyOf = ({ label, replica }: Visit, nth = 0): string => `${label}-${nth}-${replica}`;

interface Buying {
  readonly nth?: number;
  readonly cardId?: string;
  readonly patienceMs?: number;
  readonly onSent?: (sale: Sale) => void;
}

async function buy(visit: Visit, { nth, cardId, patienceMs, onSent }: Buying = {}): Promise<Sale> {
  const { till, terminalId, customer, chance } = visit;
  const amountCents = 30_00 + Math.floor(chance('amount') * 20_00);
  const { sale, done } = till.sell(
    { key: keyOf(visit, nth), terminalId, cardId: cardId ?? customer.cardId, amountCents },
    { ...till.manners, timeout: patienceMs ?? till.manners.timeout },
  );
  onSent?.(sale);
  await done;
  if (sale.saw === 'nothing') visit.background.add(till.reverse(sale));
  return sale;
}

/** Too little time for a second attempt, so a late request is undone before it arrives. */
const buyInHaste: Errand = (visit) => buy(visit, { patienceMs: 200 + visit.chance('patience') * 400 });

const buyAndCancel: Errand = (visit) =>
  buy(visit, {
    onSent: (sale) => visit.background.add(inRace(visit, 'cancel', () => visit.till.reverse(sale))),
  });

/** Once approved, the payment is raced by these. */
const buyThen =
  (...rivals: ('capture' | 'reverse')[]): Errand =>
  async (visit) => {
    const sale = await buy(visit);
    if (sale.saw !== 'approved') return;
    rivals.forEach((rival, index) =>
      visit.background.add(inRace(visit, `rival-${index}`, () => visit.till[rival](sale, index % 2))),
    );
  };

const buyAtOnce = (visit: Visit, cardId: string): Promise<Sale>[] =>
  [1, 2, 3, 4].map((nth) => inRace(visit, `buy-${nth}`, () => buy(visit, { nth, cardId })));

/** The card is never unblocked: a late copy of an unblock would excuse any approval. */
const loseCard: Errand = async (visit) => {
  const { cardId } = (await visit.till.enrol(1_000_00, visit.replica)) ?? {};
  if (!cardId) return;
  const blocked = inRace(visit, 'block', () => visit.till.block(cardId));
  await Promise.all([...buyAtOnce(visit, cardId), blocked.then(() => buy(visit, { cardId }))]);
};

/** Four purchases and a transfer, of 30 € or more each, go for 100 €. */
const overspend: Errand = async (visit) => {
  const { till, payee } = visit;
  const poor = await till.enrol(100_00, visit.replica);
  if (!poor) return;
  await Promise.all([
    ...buyAtOnce(visit, poor.cardId),
    inRace(visit, 'send', () => till.transfer(keyOf(visit), poor.accountId, payee.accountId, 30_00)),
  ]);
};

/** In both directions at once, which is how transfers deadlock. */
const swapMoney: Errand = (visit) => {
  const { till, customer, payee } = visit;
  return Promise.all([
    till.transfer(keyOf(visit), customer.accountId, payee.accountId),
    till.transfer(keyOf(visit, 1), payee.accountId, customer.accountId),
  ]);
};

const IN_A_HUNDRED: [number, Errand][] = [
  [74, buy],
  [12, buyInHaste],
  [2, buyAndCancel],
  [4, buyThen('capture')],
  [1, buyThen('capture', 'capture')],
  [3, buyThen('capture', 'reverse')],
  [1, loseCard],
  [1, overspend],
  [2, swapMoney],
];
const ERRANDS = IN_A_HUNDRED.flatMap(([times, errand]) => Array<Errand>(times).fill(errand));

export const runErrand: Errand = (visit) =>
  (ERRANDS[Math.floor(visit.chance('errand') * ERRANDS.length)] ?? buy)(visit);

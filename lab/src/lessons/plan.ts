import type { Arrival } from '../../../k6/lib/play.ts';
import type { Urls } from '../bank/bank.ts';
import { enrol, type Customer } from '../bank/customers.ts';
import { draw } from '../chance.ts';
import type { Lesson, Stream } from './schema.ts';

const CUSTOMERS_A_STREAM = 4;
/** On Antifraude's deny list from the first start. */
const MULE = 'acc_mule';
const FRIEND = 'acc_luis';

/** The customers of each stream, by its name. They are new for each run, so its audit sees its own money only. */
export type Cast = ReadonlyMap<string, readonly Customer[]>;

export function countOf({ count = 1, rate, from = 0, until = 0 }: Stream): number {
  return rate === undefined ? count : Math.ceil(((until - from) * rate) / 1_000);
}

/** With `random` spacing the count stays the same, and the instants are those of a Poisson process with that count. */
function instantsOf(stream: Stream, seed: number): number[] {
  const { who, at = 0, rate, from = 0, until = 0, spacing } = stream;
  return Array.from({ length: countOf(stream) }, (_, index) => {
    if (rate === undefined) return at;
    return Math.round(
      from + (spacing === 'even' ? (index * 1_000) / rate : draw(seed, who, index) * (until - from)),
    );
  }).sort((a, b) => a - b);
}

export async function castFor(lesson: Lesson, urls: Urls): Promise<Cast> {
  const enrolled = lesson.traffic.map(async (stream): Promise<[string, Customer[]]> => {
    const holders = Array.from({ length: Math.min(countOf(stream), CUSTOMERS_A_STREAM) }, () => stream.who);
    return [
      stream.who,
      await enrol(urls, holders, Math.max(1_000_00, 2 * countOf(stream) * stream.amountCents)),
    ];
  });
  return new Map(await Promise.all(enrolled));
}

/** Keys are the same in every run, because they decide each payment's luck. The terminals' names make them new. */
export function arrivalsOf(lesson: Lesson, cast: Cast, seed: number, runId: string): Arrival[] {
  const arrivals = lesson.traffic.flatMap((stream) =>
    instantsOf(stream, seed).flatMap((atMs, index): Arrival[] => {
      const { who, does, amountCents } = stream;
      const customers = cast.get(who) ?? [];
      const customer = customers[index % customers.length];
      if (!customer) return [];
      const { cardId, accountId } = customer;
      const key = `${who}-${index}`;
      if (does === 'block') return [{ atMs, who, does, cardId }];
      if (does === 'transfer') {
        const toAccountId = stream.to === 'mule' ? MULE : FRIEND;
        return [{ atMs, who, does, order: { key, fromAccountId: accountId, toAccountId, amountCents } }];
      }
      const terminalId = `${who}-${index % stream.terminals}@${runId}`;
      return [{ atMs, who, does, purchase: { key, terminalId, cardId, amountCents } }];
    }),
  );
  return arrivals.sort((a, b) => a.atMs - b.atMs);
}

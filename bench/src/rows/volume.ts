import { setTimeout as sleep } from 'node:timers/promises';
import { alternate, median, percents, ratios, spread, timeMs, type Figure } from '../figures.ts';
import { freshKeys, type Answer } from '../load.ts';
import type { LabBank, Rig } from '../rig.ts';
import { peakOf, WARM_UP_MS } from './speed.ts';

/** Approved payments with their holds still live, as the bank itself would have left them. */
const storedPayments = (name: string, count: number, expiresAt: string): string => `
  CREATE TEMP TABLE made AS SELECT 'pay_' || md5('${name}' || n) AS id, n FROM generate_series(1, ${count}) AS n;
  INSERT INTO tarjetas.payments (id, terminal_id, idempotency_key, card_id, amount_cents, status, approved_at, hold_expires_at)
    SELECT id, 'shop-' || n % 1000, '${name}' || n, 'card_' || n % 1000, 100, 'approved', now(), ${expiresAt} FROM made;
  INSERT INTO cuentas.holds (id, account_id, amount_cents, status, expires_at)
    SELECT id, 'acc_' || n % 1000, 100, 'held', ${expiresAt} FROM made;
  INSERT INTO lab.sightings SELECT 'shop-' || n % 1000, '${name}' || n, 'approved', 1 FROM made;
  UPDATE cuentas.accounts SET held_cents = held_cents + ${count / 10} WHERE id ~ '^acc_[0-9]+$'`;

async function withHoldsExpiring(bank: LabBank): Promise<Figure[]> {
  const usual = [await peakOf(bank.pay)(), await peakOf(bank.pay)()];
  const expiresAtMs = Date.now() + 7_000;
  await bank.sql(storedPayments('expiring', 100_000, `to_timestamp(${expiresAtMs / 1_000})`));
  await sleep(expiresAtMs - Date.now());

  const during: number[] = [];
  const anyOverdue = `SELECT FROM cuentas.holds WHERE status = 'held' AND expires_at < now() LIMIT 1`;
  do during.push(await peakOf(bank.pay, 2_000)());
  while ((await bank.sql(anyOverdue)).length > 0 && during.length < 60);
  const tookMs = Date.now() - expiresAtMs;
  usual.push(await peakOf(bank.pay)(), await peakOf(bank.pay)(), await peakOf(bank.pay)());

  const shares = during.map((rate) => rate / median(usual));
  return [
    {
      measure: 'While 100,000 holds expire together, of the usual rate',
      value: spread(percents(shares), '%'),
      target: 'at least 85%',
      isMet: median(shares) >= 0.85,
    },
    { measure: '… until all their money is free', value: spread([tookMs / 1_000], ' s') },
  ];
}

/** The median of each of the other things that a caller does, one at a time. */
async function timesOf({ clients, lab }: LabBank): Promise<Record<string, number>> {
  const nextKey = freshKeys();
  const gateway = clients['tpv-gateway'];
  const times: Record<string, number[]> = { Capture: [], Reversal: [], Block: [], Transfer: [] };
  const time = async (name: string, call: () => Promise<Answer>): Promise<void> => {
    const tookMs = await timeMs(async () => {
      const { status, text } = await call();
      if (status !== 200 && status !== 202) throw new Error(`${name} answered ${status} ${text}`);
    });
    times[name]?.push(tookMs);
  };
  const pay = async (key: string): Promise<string> => {
    const { text } = await gateway.post(
      '/payments',
      { terminalId: 'timed', cardId: 'card_7', amountCents: 100 },
      key,
    );
    return (JSON.parse(text) as { id: string }).id;
  };

  for (let round = 0; round < 100; round++) {
    const [id, idempotencyKey] = [await pay(nextKey()), nextKey()];
    await pay(idempotencyKey);
    await time('Capture', () => gateway.post(`/payments/${id}/capture`));
    await time('Block', () => clients.tarjetas.post('/cards/card_luis/block'));
    await time('Transfer', () =>
      clients.cuentas.post(
        '/transfers',
        { fromAccountId: 'acc_1', toAccountId: 'acc_2', amountCents: 1 },
        nextKey(),
      ),
    );
    await time('Reversal', () => gateway.post('/reversals', { terminalId: 'timed', idempotencyKey }));
  }
  await sleep(2_500); // Otherwise the audit would wait for the last reversals.
  const Audit = await timeMs(() => lab.ask('GET', '/api/banks/main/audit'));
  return {
    ...Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)])),
    Audit,
  };
}

/** Whether a full database slows the bank down. */
export async function volume(rig: Rig): Promise<Figure[]> {
  const [small, large] = [await rig.bank(), await rig.bank()];
  await large.sql(storedPayments('stored', 1_000_000, `now() + interval '7 days'`));
  await large.sql('VACUUM ANALYZE');
  await large.sql('CHECKPOINT');
  const [smallMs, largeMs] = [await timesOf(small), await timesOf(large)];

  for (const { pay } of [small, large]) await peakOf(pay, WARM_UP_MS)();
  const rate = await alternate(5, { small: peakOf(small.pay), large: peakOf(large.pay) });
  const shares = ratios(rate.large, rate.small);
  return [
    {
      measure: 'With 1,000,000 payments stored, of the usual rate',
      value: spread(percents(shares), '%'),
      target: 'at least 85%',
      isMet: median(shares) >= 0.85,
    },
    ...(await withHoldsExpiring(small)),
    ...Object.entries(smallMs).map(([name, ms]) => ({
      measure: `${name}, with 200 payments stored and with 1,000,000`,
      value: `${spread([ms], ' ms')}, ${spread([largeMs[name] ?? NaN], ' ms')}`,
    })),
  ];
}

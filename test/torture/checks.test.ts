import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { Books } from '../../lab/src/bank/books.ts';
import { withClient } from '../../lab/src/postgres/databases.ts';
import { checkMoney, clockLeadMsOf, expiredShareOf } from '../../lab/src/torture/checks.ts';
import { KILL_BACKENDS } from '../../lab/src/torture/hazards.ts';
import { migrate } from '../../packages/runtime/src/index.ts';
import { freshDatabase, isEmbedded } from '../support/postgres.ts';
import { eventually } from '../support/waiting.ts';

let database, books, journal;

beforeAll(async () => {
  database = await freshDatabase();
  for (const name of ['tarjetas', 'antifraude', 'cuentas'])
    await migrate(database.url, name, new URL(`../../services/${name}/migrations`, import.meta.url));
  books = new Books(database.url);
}, 60_000);
afterAll(async () => {
  await books?.close();
  await database?.drop();
});

const run = (call) => books.query(`SELECT ${call}`);
const capture = () => run(`cuentas.capture_hold('pay_1')`);
const reverse = () => run(`tarjetas.reverse_payment('pay_1', 'till', 'key')`);
const start = (id) => run(`cuentas.start_transfer('${id}', 'acc_ana', 'acc_luis', 700, now())`);
const send = (id) =>
  start(id).then(() => run(`cuentas.advance_transfer('${id}', 'completed', NULL, 0, false)`));
const sent = (told) =>
  journal.transfers.push({ fromAccountId: 'acc_ana', toAccountId: 'acc_luis', amountCents: 700, told });
const note = (fields) => Object.assign(journal.sales[0], fields);

// Every test starts from one approved payment of 60 €, which its terminal saw approved.
beforeEach(async () => {
  await books.query(`TRUNCATE tarjetas.payments, lab.sightings, cuentas.accounts, cuentas.holds,
    cuentas.journal, cuentas.transfers`);
  await run(`cuentas.open_account('acc_ana', 'Ana', 100000), cuentas.open_account('acc_luis', 'Luis', 0)`);
  await run(`tarjetas.start_payment('pay_1', 'till', 'key', 'card_ana', 6000, 'infinity')`);
  await run(`cuentas.place_hold('pay_1', 'acc_ana', 6000, 3600000, 'infinity')`);
  await run(`tarjetas.decide_payment('pay_1', 'card_ana', NULL, true, 'infinity')`);
  const sale = { id: 'pay_1', terminalId: 'till', key: 'key', amountCents: 60_00, saw: 'approved' };
  journal = { sales: [sale], transfers: [], blocks: [] };
});

async function centsFound() {
  const found = Object.entries(await checkMoney(books, journal, await clockLeadMsOf(books)));
  return Object.fromEntries(
    found.filter(([, { count }]) => count > 0).map(([name, { cents }]) => [name, cents]),
  );
}

const blockedAt = (acknowledgedAtMs) => journal.blocks.push({ cardId: 'card_ana', acknowledgedAtMs });

test.each([
  ['a block after the approval', () => blockedAt(Date.now()), {}],
  ['a block before the approval', () => blockedAt(Date.now() - 60_000), { approvalsAfterBlock: 60_00 }],
  ['an approval that the terminal never saw', () => note({ saw: 'nothing' }), { orphanedHolds: 60_00 }],
  ['a reversal that was lost', () => note({ reversal: 'acknowledged' }), { brokenAnswers: 60_00 }],
  [
    'a reversal that nobody asked for, and that was never released',
    reverse,
    { brokenAnswers: 60_00, orphanedHolds: 60_00, unfinished: 60_00 },
  ],
  ['a capture that was acknowledged and booked', () => note({ capture: 'acknowledged' }) && capture(), {}],
  ['a capture whose answer was lost', () => note({ capture: 'sent' }) && capture(), {}],
  ['a capture that was not booked', () => note({ capture: 'acknowledged' }), { wrongCaptures: 60_00 }],
  ['a capture that nobody asked for', capture, { wrongCaptures: 60_00 }],
  ['a transfer made once', () => sent('completed') && send('trf_1'), {}],
  ['a transfer whose answer was lost', () => sent('failed') && send('trf_1'), {}],
  [
    'a transfer made twice',
    () => sent('completed') && send('trf_1').then(() => send('trf_2')),
    { wrongTransfers: 7_00 },
  ],
  ['a completed transfer that was not made', () => sent('completed'), { wrongTransfers: 7_00 }],
  ['a rejected transfer that was made', () => sent('rejected') && send('trf_1'), { wrongTransfers: 7_00 }],
  ['a transfer that nobody sent', () => send('trf_1'), { wrongTransfers: 7_00 }],
  ['a transfer left pending', () => sent('pending') && start('trf_1'), { unfinished: 7_00 }],
])('the checks judge %s', async (_name, arrange, expected) => {
  await arrange();
  expect(await centsFound()).toEqual(expected);
});

test('holds that expire before the audit are counted, because they could hide an orphan', async () => {
  expect(await expiredShareOf(books)).toBe(0);
  await run(`cuentas.place_hold('pay_2', 'acc_ana', 100, -1000, 'infinity')`);
  expect(await expiredShareOf(books)).toBe(0.5);
});

if (!isEmbedded) {
  test('killing backends spares every other database on the server', async () => {
    await withClient(process.env.TEST_DATABASE_URL, (neighbour) =>
      withClient(database.url, async (own) => {
        await books.query(KILL_BACKENDS);
        await eventually(() => expect(own.query('SELECT')).rejects.toThrow());
        expect((await neighbour.query('SELECT')).rowCount).toBe(1);
      }),
    );
  });
}

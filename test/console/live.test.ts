import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { Exercises } from '../../lab/src/console/exercises.ts';
import { launch } from '../../lab/src/launcher/launch.ts';
import { interpretLesson } from '../../lab/src/lessons/interpret.ts';
import { request } from '../support/http.ts';
import { eventually } from '../support/waiting.ts';
import { watch } from './watching.ts';

let launched, bank, page;
const ask = (method, path, body) => request(launched.url, method, `/api/console${path}`, { body });
const frame = () => page.frame.banks[0];

beforeAll(async () => {
  launched = await launch({ port: 0, banks: ['main'] });
  [bank] = launched.banks;
  page = await watch(launched.url);
}, 120_000);
afterEach(() => bank.reset());
afterAll(async () => {
  page?.close();
  await launched?.stop();
});

test('a change from anywhere reaches the page, marked and with its findings', async () => {
  await bank.patch({ reversals: false });
  await eventually(() => expect(page.setup.banks[0].settings.reversals).toBe(false));
  const [{ marks, findings }] = page.setup.banks;
  expect(marks.at(-1).changes).toEqual([['reversals', false]]);
  expect(findings).toContainEqual(expect.objectContaining({ key: 'reversals', lesson: 'lost-answer' }));
});

test('the live orphans are the audit’s, and the tills reverse them once reversals are on', async () => {
  const faults = { 'tpv-gateway': { lostReplyRate: 1 }, antifraude: { latency: 0 } };
  await bank.patch({ preset: 'naive', idempotency: true, terminal: { timeout: 500 }, faults });
  await ask('POST', '/errands', { errand: 'pay' });
  await ask('PATCH', '/traffic', { isOn: true, rate: 20 });
  await eventually(() => expect(frame().reversalsOwed).toBeGreaterThan(3));
  await bank.patch({ terminal: { timeout: '5s' }, faults: { 'tpv-gateway': { lostReplyRate: 0 } } });
  await eventually(() => expect(frame().approvedPerSecond).toBeGreaterThan(0));
  await ask('PATCH', '/traffic', { isOn: false });

  await eventually(async () => expect(frame().ledger.orphans).toEqual((await bank.audit()).orphanedHolds));
  expect(frame().ledger.orphans.count).toBeGreaterThan(3);
  expect(frame().ledger).toMatchObject({ availableCents: 940_00, holds: [{ cents: 60_00, isOrphan: true }] });

  const { body } = await ask('GET', `/banks/main/waterfalls/${frame().phones.purchase.id}`);
  expect(body.sale.outcome).toMatchObject({ status: 'failed', reason: 'silence' });
  expect(new Set(body.spans.map(({ service }) => service)).size).toBe(4);

  await bank.patch({ reversals: true });
  await eventually(() =>
    expect(frame().ledger).toMatchObject({ availableCents: 1000_00, orphans: { count: 0 } }),
  );
  await eventually(async () => expect((await bank.audit()).isClean).toBe(true));
}, 60_000);

test('a reset gives Ana back what a till of an earlier day left orphaned', async () => {
  const purchase = { terminalId: 'anas-shop', cardId: 'card_ana', amountCents: 60_00 };
  await request(bank.address.urls['tpv-gateway'][0], 'POST', '/payments', {
    body: purchase,
    headers: { 'idempotency-key': 'yesterday' },
  });
  await bank.books.query(`INSERT INTO lab.sightings VALUES ('anas-shop', 'yesterday', 'nothing', 2)
    ON CONFLICT (terminal_id, idempotency_key) DO UPDATE SET saw = 'nothing', weight = 2`);
  await eventually(() => expect(frame().ledger.holdCount).toBe(1));
  await bank.reset();
  await eventually(() => expect(frame().ledger.holdCount).toBe(0));
});

test('a reset stops the traffic', async () => {
  expect((await ask('PATCH', '/traffic', { isOn: true, rate: '2,5' })).body).toEqual({
    isOn: true,
    rate: 2.5,
  });
  await bank.reset();
  expect((await ask('GET', '')).body.traffic.isOn).toBe(false);
});

test.each([
  ['PATCH', '/traffic', { isOn: true, rate: 1_001 }, 'rate: Must be from 1 to 1000'],
  ['POST', '/errands', { errand: 'rob' }, 'errand'],
  ['POST', '/exercise', { lesson: '../package', step: 'run' }, 'There is no lesson'],
])('%s %s refuses %j by name', async (method, path, body, detail) => {
  expect(await ask(method, path, body)).toMatchObject({
    status: 400,
    body: { detail: expect.stringContaining(detail) },
  });
});

test('Luis can block his card and unblock it', async () => {
  await ask('POST', '/errands', { errand: 'block' });
  await eventually(() =>
    expect(frame()).toMatchObject({
      ledger: { isLuisBlocked: true },
      phones: { block: { outcome: { status: 'done' } } },
    }),
  );
  await ask('POST', '/errands', { errand: 'unblock' });
  await eventually(() => expect(frame().ledger.isLuisBlocked).toBe(false));
});

test('Luis’s phone knows whether his card was live when he asked, and breaking the bank unblocks it', async () => {
  const block = async () => {
    const pressedAtMs = Date.now();
    await ask('POST', '/errands', { errand: 'block' });
    await eventually(() => {
      expect(frame().phones.block.startMs).toBeGreaterThanOrEqual(pressedAtMs);
      expect(frame()).toMatchObject({
        ledger: { isLuisBlocked: true },
        phones: { block: { outcome: { status: 'done' } } },
      });
    });
    return frame().phones.wasCardLive;
  };
  await bank.patch({ faults: { tarjetas: { latency: 500 } } });
  expect([await block(), await block()]).toEqual([true, false]);
  await ask('POST', '/exercise', { lesson: 'cascade', step: 'break' });
  await eventually(() => expect(frame().ledger.isLuisBlocked).toBe(false));
});

test('a transfer that Antifraude cannot validate reaches the dead letter, where it can be rejected', async () => {
  await bank.patch({
    cuentas: { reconciler: { tries: 1, firstWait: 1 } },
    faults: { antifraude: { outage: true } },
  });
  await ask('POST', '/errands', { errand: 'send-to-luis' });
  await eventually(() => expect(frame().ledger.deadLetterCount).toBe(1));
  await ask('POST', '/banks/main/reviews', { id: frame().ledger.deadLetters[0].id, decision: 'reject' });
  await eventually(() => expect(frame().ledger).toMatchObject({ deadLetterCount: 0, holdCount: 0 }));
});

test('Ana is topped up only when she cannot pay, and the books still balance', async () => {
  const balance = async () =>
    (await bank.books.query(`SELECT balance_cents::int FROM cuentas.accounts WHERE id = 'acc_ana'`))[0]
      .balance_cents;
  const spend = (id, cents) =>
    bank.books.query(`SELECT cuentas.book($1, 'acc_ana', 'bank:merchants', $2)`, [id, cents]);
  await spend('some', (await balance()) - 60_00);
  await ask('POST', '/errands', { errand: 'top-up' });
  expect(await balance()).toBe(60_00);
  await spend('more', 1);
  await ask('POST', '/errands', { errand: 'top-up' });
  expect(await balance()).toBe(1000_00);
  expect((await bank.audit()).journalImbalance.count).toBe(0);
});

const BLIP = interpretLesson({
  id: 'blip',
  title: 'A blip',
  question: 'Does the payment survive one error?',
  settings: { preset: 'naive', screening: { fallback: true }, faults: { antifraude: { failNext: 1 } } },
  traffic: [{ who: 'ana', at: 100 }],
  arms: [
    { name: 'once', role: 'broken', expect: { 'ana.approved': 0 } },
    { name: 'twice', role: 'fixed', settings: { screening: { retry: true } }, expect: { 'ana.approved': 1 } },
  ],
});

/** `meddle` is called once the check has begun to play. */
async function check(settings, meddle) {
  await bank.patch({ preset: 'naive', screening: { fallback: true } });
  const own = await bank.patch(settings);
  const exercises = new Exercises([bank], launched.url, () => undefined);
  exercises.check(BLIP, bank);
  if (meddle) await eventually(() => expect(bank.settings.faults.antifraude.failNext).toBe(1)).then(meddle);
  await eventually(() => expect(exercises.view.isRunning).toBe(false));
  return { ...exercises.view.arms[0], own };
}

test.each([
  { cure: 'a bank with no fault', settings: {}, verdict: 'failed' },
  { cure: 'a retry', settings: { screening: { retry: true } }, verdict: 'held' },
])('the check of $cure is $verdict, and gives the settings back', async ({ settings, verdict }) => {
  const result = await check(settings);
  expect(result.verdict).toBe(verdict);
  expect(bank.settings).toEqual(result.own);
});

test('a check proves nothing if the settings change under it', async () => {
  const result = await check({ screening: { retry: true } }, () =>
    bank.patch({ faults: { antifraude: { failNext: 0 } } }),
  );
  expect(result).toMatchObject({
    verdict: 'invalid',
    invalidBecause: ['the settings were changed during the run'],
  });
});

test('a reset ends a check, and stands', async () => {
  expect((await check({}, () => bank.reset())).verdict).toBe('invalid');
  expect(bank.settings.preset).toBe('safe');
});

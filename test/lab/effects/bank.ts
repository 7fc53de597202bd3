import { expect } from '@jest/globals';
import { builtinDriver } from '../../../lab/src/lessons/drivers.ts';
import { patchFromDotted } from '../../../lab/src/settings/dotted.ts';
import { within } from '../../support/http.ts';
import { eventually, sleep, times } from '../../support/waiting.ts';
import { effect, expectToTake, inTurn, told } from './effect.ts';

const STUCK = 'faults.antifraude.latency=20s';
const FAILING = 'faults.antifraude.errorRate=1 validating.fallback=true';

const payments = (lab, eva, count) => inTurn(count, () => lab.inBackground(eva.purchase(1_00).send));
const answersOf = (callers) => callers.flatMap(({ answer }) => answer?.status ?? []);
const statusOf = async (lab, id) => (await lab.cuentas.get(`/transfers/${id}`)).body;

/** Has one of the lab's own terminals make one payment under these settings, and resolves to what it saw. */
async function atTheTill(lab, ...assignments) {
  const arm = { role: 'other', expect: { 'till.sent': 1 } };
  const lesson = {
    id: 'till',
    title: 'One payment',
    question: 'What does the till do?',
    settings: patchFromDotted(['preset=naive', 'deadline=true', 'idempotency=true', ...assignments]),
    traffic: [{ who: 'till', at: 0 }],
    settle: 0,
    arms: ['a', 'b'].map((name) => ({ name, ...arm })),
  };
  const { body: plan } = await lab.api.post('/api/banks/main/runs', { lesson, arm: 'a' });
  await builtinDriver.drive(lab.launched.url, plan, new AbortController().signal);
  for (const assignment of assignments) lab.keysSet.add(assignment.split('=')[0]);
  return (await lab.api.get(`/api/runs/${plan.id}`)).body.result.calls[0];
}

async function nextTryInMs(lab, eva) {
  const { id } = (await eva.transfer('acc_luis', 1_00)).body;
  const text =
    'SELECT extract(epoch FROM next_try_at - now()) * 1000 AS ms FROM cuentas.transfers WHERE id = $1';
  return (await lab.sql(text, id))[0].ms;
}

export const bankEffects = [
  effect('preset', 'naive has no defence, safe has them, high-volume has room', async (lab, eva) => {
    await lab.set('preset=naive faults.antifraude.failNext=1');
    expect(told(await eva.purchase().send())).toBe('503');
    await lab.set('preset=safe faults.antifraude.failNext=1');
    expect(told(await eva.purchase().send())).toBe('200 approved');
    await lab.set('preset=high-volume');
    expect((await lab.slots()).size).toBe(288);
  }),
  effect('seed', 'gives the same payments the same luck, in any order', async (lab) => {
    async function unluckyWith(seed, keys) {
      await lab.start(`seed=${seed} faults.antifraude.errorRate=50%`);
      const eva = await lab.customer();
      const statuses = await Promise.all(
        keys.map(async (key) => (await eva.purchase(1_00, key).send()).status),
      );
      return keys.filter((_, index) => statuses[index] !== 200).sort();
    }
    const keys = Array.from({ length: 20 }, (_, index) => `key-${index}`);
    const unlucky = await unluckyWith(7, keys);
    expect(Math.abs(unlucky.length - 10)).toBeLessThanOrEqual(5);
    expect(await unluckyWith(7, keys.toReversed())).toEqual(unlucky);
    expect(await unluckyWith(8, keys)).not.toEqual(unlucky);
  }),
  effect('deadline', 'off, a slot goes on working for a caller who has left', async (lab, eva) => {
    for (const [isOn, abandoned] of [
      [true, 0],
      [false, 1],
    ]) {
      await lab.start(`${STUCK} deadline=${isOn}`);
      const caller = lab.inBackground(({ signal }) => eva.purchase().send({ signal, ...within(400) }));
      await eventually(async () => expect((await lab.lane('accepting')).calls).toBe(1));
      await (isOn ? eventually(() => expect(caller.answer).toBeDefined()) : caller.hangUp());
      await lab.untilSlots({ working: 0, abandoned });
    }
  }),
  effect('idempotency', 'off, a repeated payment or transfer takes the money again', async (lab) => {
    for (const [isOn, copies] of [
      [true, 1],
      [false, 2],
    ]) {
      await lab.set(`idempotency=${isOn}`);
      const eva = await lab.customer();
      await inTurn(2, () => eva.purchase(60_00, 'same').send());
      await inTurn(2, () => eva.transfer('acc_luis', 1_00, { key: 'same' }));
      expect(await eva.money()).toEqual({ held: copies * 60_00, balance: 100_000_00 - copies * 1_00 });
    }
  }),
  effect('reversals', 'off, a release stays owed until they are back on', async (lab, eva) => {
    await lab.set('reversals=false');
    const purchase = eva.purchase(60_00);
    await purchase.send();
    expect((await purchase.reverse()).status).toBe(202);
    await sleep(300);
    expect((await eva.money()).held).toBe(60_00);
    await lab.set('reversals=true');
    await eventually(async () => expect((await eva.money()).held).toBe(0));
  }),

  effect('terminal.timeout', 'ends the wait of the till, and of any other caller', async (lab, eva) => {
    const call = await atTheTill(
      lab,
      'terminal.timeout=300ms',
      'deadline=false',
      'faults.antifraude.latency=2s',
    );
    expect(call).toMatchObject({ status: 'failed', reason: 'silence' });
    await lab.start('terminal.timeout=300ms faults.antifraude.latency=2s');
    expect(told(await eva.purchase().send())).toBe('504');
  }),
  effect('terminal.attempts', 'the till repeats a failure', async (lab) => {
    const call = await atTheTill(lab, 'terminal.attempts=2', 'faults.tpv-gateway.errorRate=1');
    expect(call).toMatchObject({
      status: 'failed',
      attempts: 2,
      faults: ['tpv-gateway:error', 'tpv-gateway:error'],
    });
  }),
  effect('terminal.repeatAfter', 'the till repeats a silence', async (lab) => {
    const till = ['terminal.attempts=2', 'terminal.timeout=900ms', 'terminal.repeatAfter=20ms'];
    expect(await atTheTill(lab, ...till, 'faults.tpv-gateway.latency=20s')).toMatchObject({ attempts: 2 });
  }),

  effect('gateway.rateLimit.burst gateway.rateLimit.perSecond', 'ration each terminal', async (lab, eva) => {
    await lab.set('gateway.rateLimit.burst=2 gateway.rateLimit.perSecond=0.01');
    const answers = await inTurn(3, () => eva.purchase().send());
    expect(answers.map(told)).toEqual(['200 approved', '200 approved', '429']);
    expect(Number(answers[2].headers['retry-after'])).toBeCloseTo(100, -2);
    expect(told(await (await lab.customer()).purchase().send())).toBe('200 approved');
  }),
  effect('gateway.shedding.maxInFlight', 'refuses what is over it', async (lab, eva) => {
    await lab.set(`${STUCK} gateway.shedding.maxInFlight=2`);
    const callers = await payments(lab, eva, 3);
    await lab.untilSlots({ working: 2 });
    await eventually(() => expect(answersOf(callers)).toEqual([503]));
  }),
  effect('gateway.shedding.minRemaining', 'refuses what has too little time', async (lab, eva) => {
    await lab.set('gateway.shedding.minRemaining=10s');
    expect(told(await eva.purchase().send(within(9_000)))).toBe('504');
    expect(told(await eva.purchase().send(within(20_000)))).toBe('200 approved');
  }),

  effect('tarjetas.slots', 'payments and blocks queue for them', async (lab, eva) => {
    await lab.set(`${STUCK} tarjetas.slots=2`);
    await payments(lab, eva, 2);
    await lab.untilSlots({ size: 2, working: 2 });
    const block = lab.inBackground(eva.block);
    await lab.untilSlots({ queued: 1 });
    await lab.set('tarjetas.slots=3');
    await eventually(() => expect(block.answer?.status).toBe(200));
  }),
  effect('tarjetas.bulkhead.slots tarjetas.bulkhead.queue', 'keep a slot for a block', async (lab, eva) => {
    await lab.set(
      `${STUCK} tarjetas.slots=3 tarjetas.bulkhead={maxWait: 60s} tarjetas.bulkhead.slots=2 tarjetas.bulkhead.queue=1`,
    );
    const callers = await payments(lab, eva, 4);
    await lab.untilSlots({ working: 2, queued: 1 });
    await eventually(() => expect(answersOf(callers)).toEqual([503]));
    expect((await eva.block()).status).toBe(200);
  }),
  effect('tarjetas.bulkhead.maxWait', 'ends the wait in its queue', async (lab, eva) => {
    await lab.set(`${STUCK} tarjetas.bulkhead={slots: 1, queue: 9} tarjetas.bulkhead.maxWait=1200ms`);
    await payments(lab, eva, 1);
    await lab.untilSlots({ working: 1 });
    expect(told(await expectToTake(1_200, eva.purchase().send))).toBe('503');
  }),

  effect('tarjetas.bulkhead.shrinkAfter', 'a slower payment halves it', async (lab, eva) => {
    await lab.set(
      'faults.antifraude.latency=10ms tarjetas.bulkhead.slots=8 tarjetas.bulkhead.shrinkAfter=1ms',
    );
    await eva.purchase().send();
    expect(await lab.gauge('authorizing', 'bulkhead', 'size')).toBe(4);
  }),

  effect('cuentas.holdTtl', 'is how long a hold lasts', async (lab, eva) => {
    // Not a whole number of milliseconds, as any duration may be.
    await lab.set('cuentas.holdTtl=2.0000001h');
    await eva.purchase().send();
    const [{ expiresAt }] = (await lab.cuentas.get(`/accounts/${eva.accountId}/holds`)).body.items;
    expect((Date.parse(expiresAt) - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
  }),
  effect('cuentas.reconciler.tries', 'then a transfer needs review', async (lab, eva) => {
    await lab.set(`${FAILING} cuentas.reconciler.firstWait=1 cuentas.reconciler.tries=2`);
    const { id } = (await eva.transfer('acc_luis', 1_00)).body;
    await eventually(async () =>
      expect(await statusOf(lab, id)).toMatchObject({ status: 'needs-review', tries: 2 }),
    );
  }),
  effect('cuentas.reconciler.firstWait cuentas.reconciler.maxWait', 'set the next try', async (lab, eva) => {
    await lab.set(`${FAILING} cuentas.reconciler.firstWait=30m cuentas.reconciler.maxWait=1h`);
    expect((await nextTryInMs(lab, eva)) / 60_000).toBeCloseTo(30, 0);
    await lab.set('cuentas.reconciler.maxWait=10m');
    expect((await nextTryInMs(lab, eva)) / 60_000).toBeCloseTo(10, 0);
  }),
  effect('cuentas.reconciler.perSecond', 'paces a backlog', async (lab, eva) => {
    await lab.set(`${FAILING} cuentas.reconciler.firstWait=1m`);
    await times(3, () => eva.transfer('acc_luis', 1_00));
    await lab.set('faults.antifraude.errorRate=0 cuentas.reconciler.perSecond=2');
    await expectToTake(950, async () => {
      await lab.sql(
        'UPDATE cuentas.transfers SET next_try_at = now() WHERE from_account_id = $1',
        eva.accountId,
      );
      await eventually(async () => expect(await eva.money()).toEqual({ balance: 99_997_00, held: 0 }));
    });
  }),
];

import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { LabClient } from '../../lab/src/lab-client.ts';
import { launch } from '../../lab/src/launcher/launch.ts';
import { ArmRun } from '../../lab/src/lessons/arm-run.ts';
import { findLesson } from '../../lab/src/lessons/catalogue.ts';
import { builtinDriver } from '../../lab/src/lessons/drivers.ts';
import { interpretLesson } from '../../lab/src/lessons/interpret.ts';
import { runLesson } from '../../lab/src/lessons/run-lesson.ts';
import { PRESETS } from '../../lab/src/settings/presets.ts';
import { eventually } from '../support/waiting.ts';

let launched, lab, bank;
beforeAll(async () => {
  launched = await launch({ port: 0, banks: ['main'] });
  lab = new LabClient(launched.url);
  [bank] = launched.banks;
}, 120_000);
afterAll(async () => {
  await lab.close();
  await launched.stop();
});

const FAILING = { antifraude: { errorRate: 1 } };

/** Three payments meet an Antifraude that always fails. */
const tiny = (changes = {}, expect = { 'shops.declined': 3 }) =>
  interpretLesson({
    id: 'tiny',
    title: 'Tiny',
    question: 'Does it hold?',
    settings: { screening: { retry: false }, faults: FAILING },
    traffic: [{ who: 'shops', at: 0, count: 3 }],
    arms: ['one', 'two'].map((name) => ({ name, role: 'other', expect })),
    ...changes,
  });

const stage = (changes) => ({
  lab,
  banks: ['main'],
  driver: builtinDriver,
  seed: 1,
  signal: new AbortController().signal,
  ...changes,
});

const prepare = (lesson) => lab.ask('POST', '/api/banks/main/runs', { lesson, arm: 'one' });

/** Plays the first arm. `tamper` stands for a driver that does not do as the plan says. */
async function play(lesson, tamper = (plan) => plan) {
  const plan = await prepare(lesson);
  await builtinDriver.drive(lab.url, await tamper(plan), new AbortController().signal);
  return (await lab.ask('GET', `/api/runs/${plan.id}`)).result;
}

test("a user's own file runs, and is measured from Postgres", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'bcps-lesson-'));
  const file = join(folder, 'mine.yaml');
  await writeFile(
    file,
    `id: mine
title: Mine
question: Is one error worth a retry?
settings: { screening: { retry: false, timeout: false }, faults: { antifraude: { failNext: 1 } } }
traffic: [{ who: ana, at: 0s, amountCents: 6000 }]
arms:
  - { name: none, role: broken, expect: { ana.declined: 1, ana.heldCents: 0 } }
  - name: retry
    role: fixed
    settings: { screening: { retry: true } }
    expect: { ana.holds: 1, ana.heldCents: 6000, ana.faultHits: 1, antifraude.calls: 2 }
`,
  );
  const lesson = await findLesson(file).finally(() => rm(folder, { recursive: true }));

  const { verdict, arms } = await runLesson(stage(), lesson);

  expect(arms.flatMap(({ checks }) => checks.filter(({ isMet }) => !isMet))).toEqual([]);
  expect(verdict).toBe('held');
  expect(bank.settings).toEqual(PRESETS.safe);
});

test('an expectation that is not met fails the arm, with the figure', async () => {
  expect(await play(tiny({}, { 'shops.approved': { min: 1 } }))).toMatchObject({
    verdict: 'failed',
    checks: [{ measure: 'shops.approved', expected: 'at least 1', actual: 0, isMet: false }],
  });
});

describe('a run is invalid, though it meets its expectations, when', () => {
  async function expectInvalid(playing, reason) {
    const { verdict, invalidBecause, checks } = await playing;
    expect(invalidBecause).toEqual([expect.stringMatching(reason)]);
    expect(checks.filter(({ isMet }) => !isMet)).toEqual([]);
    expect(verdict).toBe('invalid');
  }

  test('it has no fault', () =>
    expectInvalid(play(tiny({ settings: {} }, { 'shops.sent': 3 })), /^no fault took effect$/));

  test('one of its two faults never took effect', () => {
    // No payment gets past Antifraude, so none reaches Cuentas.
    const settings = { faults: { ...FAILING, cuentas: { outage: true } } };
    return expectInvalid(
      play(tiny({ settings })),
      /^faults\.cuentas\.outage, set at 0\.0 s, never took effect$/,
    );
  });

  test('a fault took effect once, but not when it was set again', async () => {
    const lesson = tiny({ timeline: [{ at: 2_500, set: { faults: { antifraude: { errorRate: 0.5 } } } }] });
    await expectInvalid(play(lesson), /^faults\.antifraude\.errorRate, set at [1-9].* never took effect$/);
  });

  test('the driver dropped a call', () =>
    expectInvalid(
      play(tiny({}, { 'shops.approved': 0 }), (plan) => ({ ...plan, arrivals: plan.arrivals.slice(0, -1) })),
      /^1 of 3 calls were dropped/,
    ));

  test('the driver fell behind', () =>
    expectInvalid(
      play(tiny(), (plan) => ({
        ...plan,
        arrivals: plan.arrivals.map((each) => ({ ...each, atMs: -2_000 })),
      })),
      /^3 of 3 calls were dropped or sent over 1000 ms late$/,
    ));

  test('a share rests on too few calls', () =>
    expectInvalid(
      play(tiny({}, { 'shops.approvedShare': 0 })),
      /^shops\.approvedShare rests on 3 calls, and needs 20$/,
    ));

  test('somebody else changed the settings', () =>
    expectInvalid(
      play(tiny(), (plan) => bank.patch({ tarjetas: { slots: 30 } }).then(() => plan)),
      /^somebody else changed the settings/,
    ));
});

describe('the bank is left reset', () => {
  test('by a run that is interrupted, whose later steps never come', async () => {
    const lesson = tiny({
      traffic: [{ who: 'shops', rate: 5, until: '60s' }],
      timeline: [{ at: '1s', set: { faults: { cuentas: { outage: true } } } }],
    });
    const interruption = new AbortController();
    const onProgress = (_arm, { phase }) => phase === 'playing' && interruption.abort();

    const { verdict, arms } = await runLesson(stage({ signal: interruption.signal, onProgress }), lesson);
    await new Promise((wake) => setTimeout(wake, 1_200));

    expect({ verdict, arms }).toEqual({ verdict: 'invalid', arms: [] });
    expect(bank.settings).toEqual(PRESETS.safe);
  });

  test('by a reset that comes while the customers are being enrolled', async () => {
    const lesson = tiny();
    const run = new ArmRun(bank, lesson, lesson.arms[0], 1);
    bank.once('settings', () => setImmediate(() => void bank.reset()));

    await expect(run.prepare()).rejects.toThrow('The run is cancelled');
    await eventually(() => expect(bank.settings).toEqual(PRESETS.safe));
  });

  test('by a cancelled run, and until then it takes no other', async () => {
    const { id } = await prepare(tiny());
    expect(bank.settings.faults.antifraude.errorRate).toBe(1);
    await expect(prepare(tiny())).rejects.toThrow('A lesson is running on main');

    await lab.ask('DELETE', `/api/runs/${id}`);

    expect(bank.settings).toEqual(PRESETS.safe);
  });
});

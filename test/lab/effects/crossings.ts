import { expect } from '@jest/globals';
import { draw } from '../../../lab/src/chance.ts';
import { eventually, sleep } from '../../support/waiting.ts';
import { effect, expectToTake, inTurn, told } from './effect.ts';

const pay = (eva, options) => eva.purchase(1_00).send(options);
const transfer = (eva, options) => eva.transfer('acc_luis', 1_00, options);

const CROSSINGS = {
  forwarding: { callee: 'tarjetas', call: pay, sql: 'tarjetas.start_payment', fallbacks: {} },
  screening: {
    callee: 'antifraude',
    call: pay,
    sql: 'antifraude.is_denied',
    fallbacks: { true: '200 declined antifraude-unavailable', 'assume-valid': '200 approved' },
  },
  holding: {
    callee: 'cuentas',
    call: pay,
    sql: 'cuentas.place_hold',
    fallbacks: { true: '200 declined cuentas-unavailable' },
  },
  validating: {
    callee: 'antifraude',
    call: transfer,
    sql: 'antifraude.is_denied',
    fallbacks: { true: '202 pending', 'assume-valid': '200 completed' },
  },
};

/** With this seed, full jitter cuts the first wait of a minute to under 60 ms. */
const LUCKY_SEED = Array.from({ length: 20_000 }).findIndex((_, seed) => draw(seed, 'jitter', 0) < 0.001);

function effectsOn(name, { callee, call, sql, fallbacks }) {
  const own = (text) => text.replaceAll('~', `${name}.`).replaceAll('@', `faults.${callee}.`);
  const RETRY = `@errorRate=1 ~retry={attempts: 2, strategy: regular, jitter: none, delay: 0, maxDelay: 60s,
    minAttempt: 0, budget: false}`;
  const BREAKER = '~breaker={window: 10m, minCalls: 2, failureRatio: 0.5, slow: 60s, open: 10m}';
  const BULKHEAD = '@latency=20s ~bulkhead={slots: 1, queue: 0, maxWait: 60s}';

  const once = (_lab, eva) => call(eva);
  const repeatedly =
    (count, pauseMs = 0) =>
    (_lab, eva) =>
      inTurn(count, () => call(eva).then(() => sleep(pauseMs)));

  /** Under each value of one key, the same calls must lead to so many attempts on the dependency. */
  const counted = (key, title, given, attemptsByValue, act = once) =>
    effect(own(`~${key}`), title, async (lab, eva) => {
      const attempts = {};
      for (const value of Object.keys(attemptsByValue)) {
        await lab.start(own(`cuentas.reconciler.firstWait=1h ${given} ~${key}=${value}`));
        await act(lab, eva);
        attempts[value] = (await lab.lane(name)).attempts;
      }
      expect(attempts).toEqual(attemptsByValue);
    });

  const crowded = (key, value, title, given, expected) =>
    effect(own(`~bulkhead.${key}`), title, async (lab, eva) => {
      await lab.start(own(`${BULKHEAD} ${given} ~bulkhead.${key}=${value}`));
      await inTurn(4, () => lab.inBackground((options) => call(eva, options)));
      await eventually(async () => {
        const { attempts, events } = await lab.lane(name);
        const queued = await lab.gauge(name, 'bulkhead', 'queued');
        expect({ attempts, queued, refused: events['refused.bulkhead'] }).toEqual(expected);
      });
    });

  /** The dependency's own retry of a Postgres conflict is the retry further down. */
  async function whileItsSqlConflicts(lab, eva) {
    const [{ source }] = await lab.sql('SELECT pg_get_functiondef($1::regproc) AS source', sql);
    await lab.sql(source.replace(/^BEGIN$/m, 'BEGIN RAISE serialization_failure;'));
    await call(eva).finally(() => lab.sql(source));
  }

  async function twoGoodCallsThenThreeBad(lab, eva) {
    await repeatedly(2)(lab, eva);
    await lab.set(own('@errorRate=1'));
    await repeatedly(3)(lab, eva);
  }

  // A wait of a minute does not fit the deadline, so these tell short waits from long ones without timing any.
  return [
    effect(own('~timeout'), 'gives up on a slow call, which otherwise succeeds', async (lab, eva) => {
      await lab.start(own('@latency=20s ~timeout=30ms'));
      expect(told(await expectToTake(30, () => call(eva)))).toBe('503');
      expect((await lab.lane(name)).events['timed-out']).toBe(1);
      await lab.set(own('@latency=60ms ~timeout=false'));
      expect(told(await call(eva))).toMatch(/^200 (approved|completed)$/);
    }),
    effect(own('~fallback'), 'decides what silence becomes', async (lab, eva) => {
      for (const [value, answer] of Object.entries({ false: '503', ...fallbacks })) {
        await lab.start(own(`@outage=true ~fallback=${value}`));
        expect(told(await call(eva))).toBe(answer);
      }
    }),
    counted(
      'order',
      'a breaker sees each attempt only inside the retry',
      `${RETRY} ~retry.attempts=4 ${BREAKER}`,
      {
        '[retry,bulkhead,breaker,timeout]': 2,
        '[breaker,retry,bulkhead,timeout]': 4,
      },
    ),

    counted('retry.attempts', 'counts the first', RETRY, { 1: 1, 4: 4 }),
    counted('retry.delay', 'a wait past the deadline is not begun', RETRY, { '1ms': 2, '60s': 1 }),
    counted('retry.maxDelay', 'caps the wait', `${RETRY} ~retry.delay=60s`, { '1ms': 2, '60s': 1 }),
    counted('retry.strategy', 'shapes the waits', `${RETRY} ~retry.delay=60s`, {
      'immediate-once': 2,
      regular: 1,
    }),
    counted('retry.jitter', 'spreads the waits', `${RETRY} ~retry.delay=60s seed=${LUCKY_SEED}`, {
      full: 2,
      equal: 1,
    }),
    counted('retry.minAttempt', 'no retry without this much time left', RETRY, { 0: 2, '60s': 1 }),
    counted(
      'retry.again',
      'repeats what was retried further down',
      `${RETRY} @errorRate=0`,
      { false: 1, true: 2 },
      whileItsSqlConflicts,
    ),
    counted(
      'retry.budget.ratio',
      'once ten saved retries are spent, calls earn more',
      `${RETRY} ~retry.attempts=20 ~retry.budget={perSecond: 0}`,
      { 0: 12, 2: 14 },
      repeatedly(2),
    ),
    counted(
      'retry.budget.perSecond',
      'time earns retries',
      `${RETRY} ~retry.attempts=14 ~retry.budget={ratio: 0}`,
      { 0: 11, 100: 14 },
    ),

    counted(
      'breaker.mode',
      'overrides it',
      `@errorRate=1 ${BREAKER}`,
      { auto: 2, disabled: 3, 'forced-open': 0 },
      repeatedly(3),
    ),
    counted(
      'breaker.minCalls',
      'it opens no sooner',
      `@errorRate=1 ${BREAKER}`,
      { 1: 1, 3: 3 },
      repeatedly(4),
    ),
    counted(
      'breaker.failureRatio',
      'it opens at this share',
      BREAKER,
      { '30%': 3, '90%': 5 },
      twoGoodCallsThenThreeBad,
    ),
    counted(
      'breaker.window',
      'older failures are forgotten',
      `@errorRate=1 ${BREAKER} ~breaker.minCalls=3`,
      { '10ms': 4 },
      repeatedly(4, 80),
    ),
    counted(
      'breaker.slow',
      'a slow success is a failure',
      `@latency=10ms ${BREAKER}`,
      { '1ms': 2, '60s': 3 },
      repeatedly(3),
    ),
    counted(
      'breaker.open',
      'a probe goes through after it',
      `@errorRate=1 ${BREAKER}`,
      { '1ms': 3, '10m': 2 },
      repeatedly(3, 30),
    ),

    effect(own('~bulkhead.shrinkAfter'), 'a slower call halves it', async (lab, eva) => {
      await lab.start(own('@latency=10ms ~bulkhead.slots=8 ~bulkhead.shrinkAfter=1ms'));
      await call(eva);
      expect(await lab.gauge(name, 'bulkhead', 'size')).toBe(4);
    }),
    crowded('slots', 3, 'so many calls go at once', '', { attempts: 3, queued: 0, refused: 1 }),
    crowded('queue', 2, 'so many more wait', '', { attempts: 1, queued: 2, refused: 1 }),
    crowded('maxWait', '20ms', 'and are then refused', '~bulkhead.queue=3', {
      attempts: 1,
      queued: 0,
      refused: 3,
    }),
  ];
}

export const crossingEffects = Object.entries(CROSSINGS).flatMap(([name, crossing]) =>
  effectsOn(name, crossing),
);

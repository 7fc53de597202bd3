import { Deadline } from '@bcps/deadline';
import { describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { fails, hangs, sleep, start, succeeds, takes, useFakeClock, watch, pass } from './harness.testing.ts';
import {
  breaker,
  budget,
  bulkhead,
  enforce,
  fallback,
  occupying,
  pacing,
  rateLimit,
  retry,
  shedding,
  Slots,
  timeout,
} from './index.ts';

useFakeClock();

const everyDefence = () => [
  budget(),
  shedding({ maxInFlight: 8 }),
  rateLimit(() => 'shop'),
  occupying(new Slots(3)),
  retry({ delayMs: 10, minAttemptMs: 5 }),
  pacing({ perSecond: 200 }),
  bulkhead({ slots: 2, queue: 2, maxWaitMs: 30 }),
  breaker({ minCalls: 3, openMs: 40 }),
];

/** Its input is the work to do. */
const guard = (defences, options) =>
  enforce({ name: 'test', isIdempotent: true, defences }, (deadline, work) => work(deadline), options);

test.each([
  { order: 'outside', arrange: (list) => list, calls: 2, reason: 'circuit-open' },
  { order: 'inside', arrange: (list) => list.toReversed(), calls: 5, reason: 'timeout' },
])('a retry $order the breaker makes $calls calls', async ({ arrange, calls, reason }) => {
  const work = jest.fn(fails('timeout'));
  const guarded = guard(arrange([retry({ attempts: 5, delayMs: 0 }), breaker({ minCalls: 2 })]));
  await expect(guarded(Deadline.endless, work)).rejects.toMatchObject({ reason });
  expect(work).toHaveBeenCalledTimes(calls);
});

test('a policy is not idempotent unless it says so', async () => {
  const work = jest.fn(fails('timeout'));
  const guarded = enforce({ name: 'test', defences: [retry()] }, work);
  await expect(guarded(Deadline.endless)).rejects.toMatchObject({ reason: 'timeout' });
  expect(work).toHaveBeenCalledTimes(1);
});

test('gauges are listed by defence, and closing leaves no timer', () => {
  const guarded = guard([retry(), bulkhead({ slots: 2 }), breaker()]);
  expect(guarded.gauges()).toEqual({ bulkhead: { size: 2, busy: 0, queued: 0 }, breaker: { state: 0 } });
  guarded.close();
  expect(jest.getTimerCount()).toBe(0);
});

describe.each([...everyDefence(), timeout(), fallback()])('$name', (defence) => {
  test('rejects, rather than throws, when the work throws', async () => {
    const bug = new Error('a bug');
    const outcome = watch(
      start(defence).call(() => {
        throw bug;
      }),
    );
    await pass(50);
    expect(outcome.error).toBe(bug);
  });

  test('settles the calls that were in flight when it was closed', async () => {
    const { call, layer } = start(defence);
    const outcomes = [1, 2, 3, 4].map(() => watch(call(takes(10))));
    layer.close?.();
    await jest.runAllTimersAsync();
    expect(outcomes.map(({ value }) => value)).toEqual(['ok', 'ok', 'ok', 'ok']);
  });
});

test('in any order above a timeout, no call outlives its deadline and no slot is leaked', async () => {
  const ms = fc.nat(100);
  const ending = fc.constantFrom(
    succeeds,
    hangs,
    fails('server-error'),
    fails('throttled', { retryAfterMs: 20 }),
  );
  const calls = fc.array(fc.record({ arriveMs: ms, leftMs: ms, workMs: ms, ending }), {
    minLength: 5,
    maxLength: 15,
  });

  const bounded = fc.asyncProperty(fc.shuffledSubarray(everyDefence()), calls, async (defences, script) => {
    const guarded = guard([...defences, timeout({ ms: 40 })], { random: () => 0.5 });
    const overruns = script.map(async ({ arriveMs, leftMs, workMs, ending }) => {
      await sleep(arriveMs);
      const dueMs = performance.now() + leftMs;
      await guarded(Deadline.after(leftMs), takes(workMs, ending)).catch(() => {});
      return Math.max(0, performance.now() - dueMs);
    });
    const all = watch(Promise.all(overruns));
    await pass(300);
    expect(all.value).toEqual(script.map(() => 0));
    expect(Object.values(guarded.gauges()).filter(({ busy, queued }) => busy || queued)).toEqual([]);
    guarded.close();
  });
  await fc.assert(bounded, { seed: 28, numRuns: 100 });
});

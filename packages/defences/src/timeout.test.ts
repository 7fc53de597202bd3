import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import { expect, jest, test } from '@jest/globals';
import { cancellable, fails, hangs, pass, start, takes, useFakeClock, watch } from './harness.testing.ts';
import { timeout } from './index.ts';

useFakeClock();

test('the work is told how long it has, and no timer outlives it', async () => {
  expect(await start(timeout({ ms: 100 })).call(async (attempt) => attempt.remainingMs)).toBe(100);
  expect(jest.getTimerCount()).toBe(0);
});

test.each([
  ['ignores its deadline', hangs, 100],
  ['watches its deadline', (attempt) => attempt.sleep(500), 100],
  ['hears from its callee that time is up', takes(99, fails('deadline')), 99],
])('work that %s ends in a timeout', async (_, work, atMs) => {
  const { call, events } = start(timeout({ ms: 100 }));
  const outcome = watch(call(work, Deadline.after(1000)));
  await pass(100);
  expect(outcome).toMatchObject({ error: { name: 'Unavailable', reason: 'timeout' }, atMs });
  expect(events).toEqual([{ type: 'timed-out', afterMs: 100 }]);
});

test("the end of the caller's own time is not blamed on the dependency", async () => {
  const { call, events } = start(timeout({ ms: 100 }));
  const { deadline, hangUp } = cancellable();
  const expired = watch(call(hangs, Deadline.after(40)));
  const cancelled = watch(call(hangs, deadline));
  hangUp();
  await pass(100);
  expect(expired).toEqual({ error: new DeadlineExceeded('expired'), atMs: 40 });
  expect(cancelled).toEqual({ error: new DeadlineExceeded('cancelled'), atMs: 0 });
  expect(events).toEqual([]);
});

test("opossum's shared abortController: one timeout ends no other call", async () => {
  const { call } = start(timeout({ ms: 100 }));
  const first = watch(call(hangs));
  await pass(50);
  const second = watch(call(takes(80)));
  await pass(80);
  expect([first.error.reason, second.value]).toEqual(['timeout', 'ok']);
});

test('setTimeout overflow: a timeout of 2^31 ms does not fire at once', async () => {
  const outcome = watch(start(timeout({ ms: 2 ** 31 })).call(takes(1000)));
  await pass(1000);
  expect(outcome.value).toBe('ok');
});

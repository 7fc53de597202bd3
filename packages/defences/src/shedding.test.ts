import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import { expect, jest, test } from '@jest/globals';
import { fails, hangs, pass, start, succeeds, takes, useFakeClock, watch } from './harness.testing.ts';
import { shedding } from './index.ts';

useFakeClock();

test('refuses above the limit, and has room again however a call ends', async () => {
  const { call, layer, events } = start(shedding({ maxInFlight: 2 }));
  watch(call(takes(10)));
  watch(call(takes(10, fails('timeout'))));
  await expect(call(succeeds)).rejects.toMatchObject({ reason: 'overloaded', retryAfterMs: 1000 });
  expect(events).toEqual([{ type: 'refused', defence: 'shedding', reason: 'overloaded' }]);
  await pass(10);
  expect(layer.gauges()).toEqual({ size: 2, busy: 0 });
});

test.each([
  [50, 49],
  [0, 0],
])('needing %d ms, it does not begin a request with %d', async (minRemainingMs, leftMs) => {
  const { call } = start(shedding({ minRemainingMs }));
  const work = jest.fn(succeeds);
  await expect(call(work, Deadline.after(leftMs))).rejects.toThrow(DeadlineExceeded);
  expect(work).not.toHaveBeenCalled();
  expect(await call(work, Deadline.after(leftMs + 1))).toBe('ok');
});

test('new numbers keep the count', async () => {
  const { call, layer } = start(shedding({ maxInFlight: 5 }));
  watch(call(hangs));
  layer.retune({ maxInFlight: 1, minRemainingMs: 0 });
  await expect(call(succeeds)).rejects.toMatchObject({ reason: 'overloaded' });
});

test('a refusal captures no stack, and other errors still do', async () => {
  const { call } = start(shedding({ maxInFlight: 1 }));
  watch(call(hangs));
  expect((await call(succeeds).catch((error) => error)).stack).not.toContain(' at ');
  expect(new Error('other').stack).toContain(' at ');
});

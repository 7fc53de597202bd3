import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import { expect, jest, test } from '@jest/globals';
import { pass, start, succeeds, takes, useFakeClock, watch } from './harness.testing.ts';
import { budget } from './index.ts';

useFakeClock();

test.each([
  [Infinity, 100],
  [30, 30],
])('a caller who offers %d ms gets %d, with no timer', async (offeredMs, givenMs) => {
  const calling = start(budget({ ms: 100 })).call(
    async (given) => given.remainingMs,
    Deadline.after(offeredMs),
  );
  expect(jest.getTimerCount()).toBe(0);
  expect(await calling).toBe(givenMs);
});

test('a request that arrives too late is not begun', async () => {
  const { call, events } = start(budget());
  const work = jest.fn(succeeds);
  await expect(call(work, Deadline.after(0))).rejects.toThrow(DeadlineExceeded);
  expect(work).not.toHaveBeenCalled();
  expect(events).toEqual([{ type: 'refused', defence: 'budget', reason: 'deadline' }]);
});

test('a handler that overruns still gives its own answer', async () => {
  const outcome = watch(start(budget({ ms: 100 })).call(takes(150)));
  await pass(150);
  expect(outcome.value).toBe('ok');
});

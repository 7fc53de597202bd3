import { Deadline } from '@bcps/deadline';
import { expect, test } from '@jest/globals';
import { fails, start, succeeds } from './harness.testing.ts';
import { FAILURES, fallback } from './index.ts';

test('an answer is left alone', async () => {
  expect(await start(fallback()).call(succeeds)).toBe('ok');
});

test.each(Object.keys(FAILURES).filter((reason) => reason !== 'unexpected'))(
  '%s becomes unknown',
  async (reason) => {
    const { call, events } = start(fallback());
    expect(await call(fails(reason))).toEqual({ status: 'unknown', reason });
    expect(events).toEqual([{ type: 'fell-back', reason }]);
  },
);

test('an exceeded deadline becomes unknown', async () => {
  const outcome = await start(fallback()).call((deadline) => deadline.race(succeeds), Deadline.after(0));
  expect(outcome).toEqual({ status: 'unknown', reason: 'deadline' });
});

test('a bug is not hidden', async () => {
  const bug = new TypeError('undefined is not a function');
  await expect(start(fallback()).call(() => Promise.reject(bug))).rejects.toBe(bug);
});

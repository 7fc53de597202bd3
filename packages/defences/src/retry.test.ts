import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import { describe, expect, jest, test } from '@jest/globals';
import { cancellable, fails, start, succeeds, takes, useFakeClock, watch } from './harness.testing.ts';
import { FAILURES, retry, Unavailable } from './index.ts';

useFakeClock();

const retrying = (numbers, crossing) =>
  start(
    retry({ attempts: 3, jitter: 'none', delayMs: 100, minAttemptMs: 0, budget: false, ...numbers }),
    crossing,
  );

/** Makes one call, whose attempts follow the script and then repeat its last step. */
async function play({ call, events }, script, deadline) {
  const startsMs = [];
  const work = (...args) => (script[startsMs.push(performance.now()) - 1] ?? script.at(-1))(...args);
  const outcome = watch(call(work, deadline));
  await jest.runAllTimersAsync();
  return { ...outcome, startsMs, events, because: events.at(-1)?.because };
}

test('waits longer each time, and reports each retry', async () => {
  expect(await play(retrying(), [fails('timeout'), fails('server-error'), succeeds])).toMatchObject({
    value: 'ok',
    startsMs: [0, 100, 300],
    events: [
      { type: 'retrying', reason: 'timeout', attempt: 1, waitMs: 100 },
      { type: 'retrying', reason: 'server-error', attempt: 2, waitMs: 200 },
    ],
  });
});

test("jitter draws from the crossing's random numbers", async () => {
  const { startsMs } = await play(retrying({ jitter: 'full' }, { random: () => 0.25 }), [fails('timeout')]);
  expect(startsMs).toEqual([0, 25, 75]);
});

describe('what is retried', () => {
  test.each(Object.entries(FAILURES))('%s follows its row of the table', async (reason, row) => {
    const idempotent = await play(retrying(), [fails(reason)]);
    const other = await play(retrying({}, { isIdempotent: false }), [fails(reason)]);
    expect(idempotent.startsMs).toHaveLength(row.isRetried ? 3 : 1);
    expect(other.startsMs).toHaveLength(row.isRetried && !row.mayHaveRun ? 3 : 1);
    expect([idempotent.error.reason, other.error.reason]).toEqual([reason, reason]);
  });

  test.each([
    ['what is not instanceof Error', { code: 'ECONNRESET' }],
    ['a TypeError', new TypeError('terminated', { cause: { code: 'UND_ERR_SOCKET' } })],
  ])('p-retry gives up on %s, but a lost connection is retried', async (_, cause) => {
    const { startsMs, error } = await play(retrying(), [() => Promise.reject(cause)]);
    expect(startsMs).toHaveLength(3);
    expect(error).toMatchObject({ reason: 'connection-lost', wasRetried: true, cause });
  });

  test.each([new TypeError('a bug'), 'a string', undefined])('%p is passed on untouched', async (thrown) => {
    const { error, startsMs } = await play(retrying(), [fails('timeout'), () => Promise.reject(thrown)]);
    expect(error).toBe(thrown);
    expect(startsMs).toHaveLength(2);
  });
});

describe('Retry-After, which p-retry does not know', () => {
  test.each([
    [{ jitter: 'none' }, 700, 700],
    [{ jitter: 'none' }, 30, 100],
    [{ jitter: 'full' }, 700, 750],
  ])('with %j, a hint of %d ms waits %d', async (numbers, retryAfterMs, waitMs) => {
    const layer = retrying(numbers, { random: () => 0.5 });
    expect((await play(layer, [fails('throttled', { retryAfterMs }), succeeds])).startsMs).toEqual([
      0,
      waitMs,
    ]);
  });

  test.each([
    [2000, 1000],
    [86_400_000, Infinity],
  ])('a hint of %d ms with %d left is passed on at once', async (retryAfterMs, leftMs) => {
    const outcome = await play(retrying(), [fails('throttled', { retryAfterMs })], Deadline.after(leftMs));
    expect(outcome).toMatchObject({ error: { retryAfterMs, wasRetried: true }, because: 'no-time', atMs: 0 });
  });
});

describe('the deadline', () => {
  test("p-retry's maxRetryTime starts one attempt too many, but here each must fit", async () => {
    const outcome = await play(retrying({ minAttemptMs: 50 }), [fails('timeout')], Deadline.after(340));
    expect(outcome).toMatchObject({ startsMs: [0, 100], because: 'no-time', atMs: 100 });
  });

  test("p-retry's signal discards a late success, but here it is kept", async () => {
    const outcome = await play(retrying(), [fails('timeout'), takes(500)], Deadline.after(200));
    expect(outcome).toMatchObject({ value: 'ok', atMs: 600 });
  });

  test('a hang-up ends the wait, and nothing more is sent', async () => {
    const { deadline, hangUp } = cancellable();
    setTimeout(hangUp, 40);
    const outcome = await play(retrying(), [fails('timeout')], deadline);
    expect(outcome).toMatchObject({ error: expect.any(DeadlineExceeded), startsMs: [0], atMs: 40 });
  });
});

describe('storms', () => {
  test.each([
    { again: false, calls: 3, because: 'retried-below' },
    { again: true, calls: 9, because: 'attempts' },
  ])('two layers make $calls calls when again is $again', async ({ again, calls, because }) => {
    const inner = retrying();
    const work = jest.fn(fails('server-error'));
    expect(await play(retrying({ again }), [() => inner.call(work)])).toMatchObject({ because });
    expect(work).toHaveBeenCalledTimes(calls);
  });

  test('a refusal that follows a retry is marked as retried too', async () => {
    const { error } = await play(retrying(), [
      fails('timeout'),
      fails('circuit-open', { retryAfterMs: 900 }),
    ]);
    expect(error).toMatchObject({ reason: 'circuit-open', retryAfterMs: 900, wasRetried: true });
  });

  test('a call that is not safe to repeat here is left for a caller who can', async () => {
    const outcome = await play(retrying({}, { isIdempotent: false }), [fails('timeout')]);
    expect(outcome).toMatchObject({ error: { wasRetried: false }, because: 'not-idempotent' });
  });

  test('in an outage, the budget holds the extra load to its ratio plus its savings', async () => {
    const { call, events } = retrying({ delayMs: 0, budget: { ratio: 0.25, perSecond: 0 } });
    const work = jest.fn(fails('server-error'));
    for (let calls = 0; calls < 200; calls++) await expect(call(work)).rejects.toThrow(Unavailable);
    expect(work).toHaveBeenCalledTimes(200 + 49 + 10);
    expect(events).toContainEqual({ type: 'gave-up', reason: 'server-error', attempt: 1, because: 'budget' });
  });
});

import { getEventListeners } from 'node:events';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { Cancellation, Deadline, DeadlineExceeded } from './index.ts';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const never = () => new Promise(() => {});

describe('the time left', () => {
  test('counts down to 0 and stays there', () => {
    const deadline = Deadline.after(100);
    jest.advanceTimersByTime(40);
    expect(deadline).toMatchObject({ remainingMs: 60, isOver: false });
    jest.advanceTimersByTime(500);
    expect(deadline).toMatchObject({ remainingMs: 0, isOver: true, isCancelled: false });
    expect(() => deadline.throwIfOver()).toThrow(DeadlineExceeded);
  });

  test('ignores a change of the wall clock', () => {
    const deadline = Deadline.after(100);
    jest.setSystemTime(Date.now() + 3_600_000);
    expect(deadline.remainingMs).toBe(100);
  });

  test('can only get shorter, and deriving leaves the original alone', () => {
    const deadline = Deadline.after(100);
    expect(deadline.atMost(30).remainingMs).toBe(30);
    expect(deadline.atMost(500).remainingMs).toBe(100);
    expect(deadline.reserving(30).remainingMs).toBe(70);
    expect(deadline.reserving(-30).remainingMs).toBe(100);
    expect(deadline.reserving(500).isOver).toBe(true);
    expect(deadline.remainingMs).toBe(100);
  });

  test.each([NaN, undefined, '100'])('refuses %p, which would silently mean no limit', (ms) => {
    expect(() => Deadline.after(ms)).toThrow(TypeError);
    expect(() => Deadline.endless.reserving(ms)).toThrow(TypeError);
  });
});

describe('cancelling', () => {
  test('reaches derived deadlines, but not the original or a detached one', () => {
    const controller = new AbortController();
    const original = Deadline.after(100);
    const cancellable = original.cancelledBy(controller.signal);
    const derived = cancellable.atMost(50).reserving(10);
    controller.abort();
    expect(derived).toMatchObject({ isCancelled: true, remainingMs: 0 });
    expect(original.isOver).toBe(false);
    expect(cancellable.detached().remainingMs).toBe(Infinity);
  });
});

test('baggage follows derived deadlines, and is found by key rather than by name', () => {
  const user = { name: 'user' };
  const ana = Deadline.after(100).carrying(user, 'Ana');
  expect(ana.atMost(5).cancelledBy(new Cancellation()).detached().carried(user)).toBe('Ana');
  expect(ana.carrying(user, 'Luis').carried(user)).toBe('Luis');
  expect(ana.carried(user)).toBe('Ana');
  expect(ana.carried({ name: 'user' })).toBeUndefined();
});

describe('race', () => {
  test('does not start work once it is over', async () => {
    const work = jest.fn(never);
    await expect(Deadline.after(0).race(work)).rejects.toThrow(DeadlineExceeded);
    expect(work).not.toHaveBeenCalled();
  });

  test('rejects at the deadline, and swallows the late failure of the work', async () => {
    const failLate = () => new Promise((_, reject) => setTimeout(reject, 200, new Error('late')));
    const onRejected = jest.fn();
    Deadline.after(100).race(failLate).catch(onRejected);
    await jest.advanceTimersByTimeAsync(99);
    expect(onRejected).not.toHaveBeenCalled();
    await jest.advanceTimersByTimeAsync(1);
    expect(onRejected.mock.calls).toMatchObject([[{ code: 'DEADLINE_EXCEEDED', reason: 'expired' }]]);
    await jest.runAllTimersAsync();
  });

  test.each([
    ['resolves', () => Promise.resolve('done'), 'fulfilled'],
    ['returns a plain value', () => 'done', 'fulfilled'],
    ['rejects', () => Promise.reject(new Error('no')), 'rejected'],
    ['throws', () => JSON.parse('{'), 'rejected'],
  ])('leaves no timer or listener when the work %s', async (_, work, status) => {
    const { signal } = new AbortController();
    const [outcome] = await Promise.allSettled([Deadline.after(100).cancelledBy(signal).race(work)]);
    expect(outcome.status).toBe(status);
    expect(jest.getTimerCount()).toBe(0);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });
});

describe('run', () => {
  test("aborts the work's signal with the reason", async () => {
    const hangUp = new Cancellation();
    const work = jest.fn(never);
    const running = Deadline.endless.cancelledBy(hangUp).run(work);
    hangUp.cancel();
    await expect(running).rejects.toMatchObject({ reason: 'cancelled' });
    expect(work.mock.calls[0][0].reason).toBeInstanceOf(DeadlineExceeded);
  });

  test('never aborts work that finished in time', async () => {
    const signal = await Deadline.after(100).run(async (given) => given);
    jest.advanceTimersByTime(200);
    expect(signal.aborted).toBe(false);
  });
});

test.each([
  { ms: 50, status: 'fulfilled', afterMs: 50 },
  { ms: 500, status: 'rejected', afterMs: 100 },
])('a sleep of $ms ms with 100 ms left is $status after $afterMs ms', async ({ ms, status, afterMs }) => {
  const sleeping = Promise.allSettled([Deadline.after(100).sleep(ms)]);
  await jest.runAllTimersAsync();
  expect(await sleeping).toMatchObject([{ status }]);
  expect(performance.now()).toBe(afterMs);
});

import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { Cancellation, Deadline } from './index.ts';

describe('onOver', () => {
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => jest.useRealTimers());

  test('uses one timer for all listeners, and none without any', () => {
    const deadline = Deadline.after(100);
    expect(jest.getTimerCount()).toBe(0);
    const stops = [deadline.onOver(jest.fn()), deadline.onOver(jest.fn())];
    expect(jest.getTimerCount()).toBe(1);
    for (const stop of stops) stop();
    expect(jest.getTimerCount()).toBe(0);
  });

  test('treats the same listener added twice as two', () => {
    const deadline = Deadline.after(100);
    const listener = jest.fn();
    const stopFirst = deadline.onOver(listener);
    deadline.onOver(listener);
    stopFirst();
    stopFirst();
    jest.advanceTimersByTime(100);
    expect(listener).toHaveBeenCalledTimes(1);
  });

  test('a listener that throws is reported, and does not silence the others', () => {
    const deadline = Deadline.after(100);
    const other = jest.fn();
    deadline.onOver(() => {
      throw new Error('a bug');
    });
    deadline.onOver(other);
    expect(() => jest.advanceTimersByTime(100)).toThrow('a bug');
    expect(other).toHaveBeenCalledTimes(1);
  });

  test('a listener removed by an earlier one is not called', () => {
    const deadline = Deadline.after(100);
    const removed = jest.fn();
    deadline.onOver(() => stop());
    const stop = deadline.onOver(removed);
    jest.advanceTimersByTime(100);
    expect(removed).not.toHaveBeenCalled();
  });

  test('a listener that adds itself again waits for the next turn', () => {
    const hangUp = new Cancellation();
    const deadline = Deadline.endless.cancelledBy(hangUp);
    let calls = 0;
    const listener = () => ++calls < 3 && deadline.onOver(listener);
    deadline.onOver(listener);
    hangUp.cancel();
    expect(calls).toBe(1);
    jest.runAllTimers();
    expect(calls).toBe(3);
  });

  test.each([
    ['expired', () => Deadline.after(-1)],
    ['cancelled', () => Deadline.endless.cancelledBy(AbortSignal.abort())],
  ])('when already %s, it still calls, but only after returning', (reason, create) => {
    const listener = jest.fn();
    create().onOver(listener);
    expect(listener).not.toHaveBeenCalled();
    jest.runAllTimers();
    expect(listener.mock.calls).toMatchObject([[{ reason }]]);
  });

  test('setTimeout overflow: 2^31 ms and beyond do not fire at once', () => {
    const listener = jest.fn();
    Deadline.after(2 ** 32).onOver(listener);
    jest.advanceTimersByTime(2 ** 32 - 1);
    expect(listener).not.toHaveBeenCalled();
    jest.advanceTimersByTime(1);
    expect(listener).toHaveBeenCalledTimes(1);
  });

  test('setTimeout overflow: Infinity sets no timer', () => {
    Deadline.after(Infinity).cancelledBy(new Cancellation()).onOver(jest.fn());
    expect(jest.getTimerCount()).toBe(0);
  });

  test('a timer that fires early does not ring before the time is up', () => {
    const listener = jest.fn();
    Deadline.after(100).onOver(listener);
    const clock = jest.spyOn(performance, 'now').mockReturnValue(99.5);
    jest.advanceTimersByTime(100);
    expect(listener).not.toHaveBeenCalled();
    clock.mockRestore();
    jest.advanceTimersByTime(1);
    expect(listener).toHaveBeenCalledTimes(1);
  });
});

describe('after a forced garbage collection', () => {
  setFlagsFromString('--expose-gc');
  const gc = runInNewContext('gc');
  // What a WeakRef points to is kept until the end of the turn in which it was made.
  const collect = () => nextTurn().then(() => gc());

  test('the signal still aborts, unlike AbortSignal.any of AbortSignal.timeout', async () => {
    const onAbort = jest.fn();
    const outcome = Deadline.after(100)
      .cancelledBy(new AbortController().signal)
      .run((signal) => new Promise(() => signal.addEventListener('abort', onAbort)))
      .catch((error) => error);
    await collect();
    expect(await outcome).toMatchObject({ reason: 'expired' });
    expect(onAbort).toHaveBeenCalledTimes(1);
  });

  test('the endless deadline has kept nothing of work that never finished', async () => {
    const abandoned = new WeakRef(Deadline.endless.race(() => new Promise(() => {})));
    await collect();
    expect(abandoned.deref()).toBeUndefined();
  });
});

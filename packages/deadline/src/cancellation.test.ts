import { afterEach, expect, jest, test } from '@jest/globals';
import { Cancellation } from './index.ts';

afterEach(() => jest.useRealTimers());

test('calls each listener once, even if it was added twice or cancels again', () => {
  const cancellation = new Cancellation();
  const listener = jest.fn(() => cancellation.cancel());
  cancellation.addEventListener('abort', listener);
  cancellation.addEventListener('abort', listener);
  cancellation.cancel();
  expect(cancellation.aborted).toBe(true);
  expect(listener).toHaveBeenCalledTimes(1);
});

test('calls no listener that was removed, or added too late', () => {
  const cancellation = new Cancellation();
  const listener = jest.fn();
  cancellation.addEventListener('abort', listener);
  cancellation.removeEventListener('abort', listener);
  cancellation.cancel();
  cancellation.addEventListener('abort', listener);
  cancellation.cancel();
  expect(listener).not.toHaveBeenCalled();
});

test('a listener that throws harms neither the others nor whoever cancelled', () => {
  jest.useFakeTimers();
  const cancellation = new Cancellation();
  const other = jest.fn();
  cancellation.addEventListener('abort', () => {
    throw new Error('a bug');
  });
  cancellation.addEventListener('abort', other);
  cancellation.cancel();
  expect(other).toHaveBeenCalledTimes(1);
  expect(() => jest.runAllTicks()).toThrow('a bug');
});

import { expect, test } from '@jest/globals';
import {
  breaker,
  budget,
  bulkhead,
  crossingOf,
  pacing,
  rateLimit,
  retry,
  shedding,
  timeout,
} from './index.ts';

const crossing = crossingOf({ name: 'test' });

test('numbers that are left out or undefined take their defaults, but 0 is kept', () => {
  expect(bulkhead({ slots: undefined, maxWaitMs: 0 }).numbers).toEqual({
    slots: 20,
    queue: 0,
    maxWaitMs: 0,
    shrinkAfterMs: false,
  });
});

test.each([
  ['timeout.ms', () => timeout({ ms: NaN })],
  ['timeout.ms', () => timeout({ ms: '100' })],
  ['timeout.millis', () => timeout({ millis: 100 })],
  ['budget.ms', () => budget({ ms: 0 })],
  ['retry.attempts', () => retry({ attempts: Infinity })],
  ['retry.attempts', () => retry({ attempts: 21 })],
  ['retry.jitter', () => retry({ jitter: 'some' })],
  ['retry.budget', () => retry({ budget: { ratio: 0.1 } })],
  ['retry.budget', () => retry({ budget: true })],
  ['breaker.failureRatio', () => breaker({ failureRatio: 50 })],
  ['bulkhead.slots', () => bulkhead({ slots: 1.5 })],
  ['rateLimit.perSecond', () => rateLimit(String, { perSecond: 0 })],
  ['shedding.maxInFlight', () => shedding({ maxInFlight: -1 })],
  ['pacing.concurrency', () => pacing({ concurrency: 0 })],
])('a bad %s is refused by name', (name, create) => {
  expect(create).toThrow(RangeError);
  expect(create).toThrow(name);
});

test.each(['windowMs', 'slowMs', 'openMs'])('setTimeout overflow: a breaker.%s of 2^31 is refused', (key) => {
  expect(() => breaker({ [key]: 2 ** 31 })).toThrow(`breaker.${key} must be a number from`);
});

test('numbers given to start and retune are used, and checked first', () => {
  const { numbers, start } = bulkhead();
  expect(() => start(crossing, { ...numbers, queue: -1 })).toThrow('bulkhead.queue');
  const layer = start(crossing, { ...numbers, slots: 3 });
  expect(() => layer.retune({ ...numbers, queue: -1 })).toThrow('bulkhead.queue');
  expect(layer.gauges().size).toBe(3);
});

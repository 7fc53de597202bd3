import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { backoff, JITTERS, STRATEGIES } from './backoff.ts';

function waits(numbers, random) {
  const nextMs = backoff(
    { strategy: 'exponential', delayMs: 100, maxDelayMs: 1000, ...numbers },
    () => random,
  );
  return Array.from({ length: 5 }, () => nextMs());
}

test.each([
  ['exponential', [100, 200, 400, 800, 1000]],
  ['incremental', [100, 200, 300, 400, 500]],
  ['regular', [100, 100, 100, 100, 100]],
  ['immediate-once', [0, 100, 200, 400, 800]],
])('%s waits %j', (strategy, expected) => {
  expect(waits({ strategy, jitter: 'none' }, 0.5)).toEqual(expected);
});

test.each([
  ['full', 0, [0, 0, 0, 0, 0]],
  ['full', 0.5, [50, 100, 200, 400, 500]],
  ['equal', 0, [50, 100, 200, 400, 500]],
  ['equal', 0.5, [75, 150, 300, 600, 750]],
  ['decorrelated', 0, [100, 100, 100, 100, 100]],
  ['decorrelated', 0.5, [200, 350, 550, 550, 550]],
])('%s jitter that draws %d waits %j', (jitter, random, expected) => {
  expect(waits({ jitter }, random)).toEqual(expected);
});

test.each(['full', 'equal', 'decorrelated'])(
  "p-retry's jitter ends at maxTimeout, but %s does not",
  (jitter) => {
    expect(waits({ jitter }, 0.9).at(-1)).toBeLessThan(waits({ jitter }, 0.95).at(-1));
  },
);

test.each(JITTERS)('immediate-once is immediate with jitter %s', (jitter) => {
  expect(waits({ strategy: 'immediate-once', jitter }, 0.5)[0]).toBe(0);
});

test('no wait is negative or above the cap', () => {
  const numbers = fc.record({
    strategy: fc.constantFrom(...STRATEGIES),
    jitter: fc.constantFrom(...JITTERS),
    delayMs: fc.nat(10_000),
    maxDelayMs: fc.nat(10_000),
  });
  const bounded = fc.property(numbers, fc.nat(999), (each, draw) => {
    expect(waits(each, draw / 1000).filter((ms) => !(ms >= 0 && ms <= each.maxDelayMs))).toEqual([]);
  });
  fc.assert(bounded, { seed: 28, numRuns: 300 });
});

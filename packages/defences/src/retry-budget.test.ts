import { expect, jest, test } from '@jest/globals';
import { useFakeClock } from './harness.testing.ts';
import { retryBudget } from './retry-budget.ts';

useFakeClock();

const spendAll = (budget) => Array.from({ length: 100 }).filter(() => budget.trySpend()).length;

test('first attempts earn retries at the ratio', () => {
  const budget = retryBudget({ ratio: 0.25, perSecond: 0 });
  spendAll(budget);
  for (let calls = 0; calls < 9; calls++) budget.earn();
  expect(spendAll(budget)).toBe(2);
});

test('a quiet caller earns retries by the clock', () => {
  const budget = retryBudget({ ratio: 0, perSecond: 2 });
  spendAll(budget);
  jest.advanceTimersByTime(1600);
  expect(spendAll(budget)).toBe(3);
});

test('a long healthy spell does not save up for a storm', () => {
  const budget = retryBudget({ ratio: 0.5, perSecond: 1 });
  for (let calls = 0; calls < 1000; calls++) budget.earn();
  jest.advanceTimersByTime(3_600_000);
  expect(spendAll(budget)).toBe(10);
});

test('with no budget, nothing is refused', () => {
  expect(spendAll(retryBudget(false))).toBe(100);
});

import { afterEach, expect, jest, test } from '@jest/globals';
import { progressDisplay } from '../../lab/src/cli/progress.ts';

afterEach(() => jest.restoreAllMocks());

test('the lines keep the order of the arms, whichever reports first', () => {
  const arms = [{ name: 'first' }, { name: 'second' }];
  const progress = { phase: 'settling', answered: 1, planned: 1, slots: {} };
  const { update } = progressDisplay(arms);
  const write = jest.spyOn(process.stderr, 'write').mockReturnValue(true);

  update(arms[1], progress);
  jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  update(arms[0], progress);

  expect(write.mock.lastCall[0]).toMatch(/first.*\n.*second/);
});

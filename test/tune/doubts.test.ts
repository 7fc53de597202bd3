import { expect, test } from '@jest/globals';
import { applyPatch } from '../../lab/src/settings/patch.ts';
import { PRESETS } from '../../lab/src/settings/presets.ts';
import { doubtAbout } from '../../lab/src/tune/doubts.ts';

const settings = applyPatch(PRESETS.safe, {
  screening: { timeout: 300 },
  faults: { antifraude: { latency: 'sluggish' } },
});

const doubtWith = ({ late = 0, timeouts = 90, stalled = 0, invalidBecause = [] }) =>
  doubtAbout(
    { settings, tolerance: 0.01 },
    {
      invalidBecause,
      calls: Array.from({ length: 900 }, (_, index) => ({ lateMs: index < late ? 400 : 1 })),
      measures: { 'screening.attempts': 900, 'screening.timeouts': timeouts, 'holding.timeouts': stalled },
    },
  );

test('timeouts that the latency explains are a result', () => {
  expect(doubtWith({ timeouts: 110, late: 5 })).toBeUndefined();
});

test.each([
  [{ timeouts: 300 }, '33.33% of calls timed out'],
  [{ late: 30 }, '30 of 900 calls were sent over 100 ms late'],
  [{ stalled: 20 }, 'a healthy Cuentas'],
  [{ invalidBecause: ['tarjetas stopped during the run'] }, 'tarjetas stopped'],
])('%j is the machine, and no result', (seen, doubt) => {
  expect(doubtWith(seen)).toContain(doubt);
});

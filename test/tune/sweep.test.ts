import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { findingsOf } from '../../lab/src/check/findings.ts';
import { percentilesOf } from '../../lab/src/host/latency.ts';
import { Settings } from '../../lab/src/settings/schema.ts';
import { assess } from '../../lab/src/tune/assess.ts';
import { settingsFor } from '../../lab/src/tune/candidate.ts';
import { confirm } from '../../lab/src/tune/confirm.ts';
import { decisionsOf } from '../../lab/src/tune/decisions.ts';
import { pairsOf } from '../../lab/src/tune/grid.ts';
import { readRequest } from '../../lab/src/tune/request.ts';
import { TRIAL_RATE } from '../../lab/src/tune/scale.ts';
import { obstacleTo, sweep } from '../../lab/src/tune/sweep.ts';
import { tryCrowding, tryHealthy, tryHung } from '../../lab/src/tune/trials.ts';
import { scratchFiles } from '../support/scratch-files.ts';

const save = scratchFiles();
const requestWith = (changes = {}) =>
  readRequest(
    save('tune.json', JSON.stringify({ rate: 5, slots: 28, budget: '5s', latency: 'sluggish', ...changes })),
  );

/** Arithmetic in place of a bank, so that the search can be tested at once. tune.test.ts has the real one. */
const model =
  ({ cutOffAt = (ms) => (ms < 1_000 ? 0.1 : ms === 1_000 ? 0.01 : 0), needsSlots = 5 } = {}) =>
  async ({ settings: { screening }, rates }) => {
    const attempts = screening.retry ? screening.retry.attempts : 1;
    const waitMs = attempts * screening.timeout;
    const working = Math.min(screening.bulkhead.slots, (rates.pay * waitMs) / 1_000);
    const cutOff = rates.block ? Number(waitMs < 4_650) : cutOffAt(screening.timeout);
    const measures = {
      'pay.sent': 900,
      'pay.approved': Math.round(900 * (1 - cutOff ** attempts)),
      'screening.attempts': 900,
      'screening.timeouts': Math.round(900 * cutOff),
      'screening.bulkheadRefusals': screening.bulkhead.slots < needsSlots ? 90 : 0,
    };
    return { measures, samples: [{ atMs: 0, slots: { working, abandoned: 0 } }], calls: [] };
  };

test('the window leaves out what loses payments, what only hides it, and what is too close to tell', async () => {
  const { pairs, window } = await sweep(model(), await requestWith());
  const pair = (ms, count) => pairs.find(({ timeoutMs, attempts }) => timeoutMs === ms && attempts === count);
  expect(pair(300, 1).misses).toEqual(['loses 10%']);
  expect(pair(300, 3).misses).toEqual(['cuts off 10% of calls']);
  expect(pair(1_000, 1).verdict).toBe('unclear');
  expect(window).toMatchObject({
    chosen: { timeoutMs: 1_500, attempts: 1, bulkhead: 20 },
    timeouts: [
      { attempts: 1, from: 1_500, to: 4_000 },
      { attempts: 2, from: 1_000, to: 2_000 },
      { attempts: 3, from: 1_000, to: 1_000 },
    ],
    bulkheads: { from: 6, to: 20 },
  });
});

test('a narrower bulkhead rescues a timeout that holds too many slots', async () => {
  const { window } = await sweep(model(), await requestWith({ rate: 40, sweep: { bulkheads: [10, 27] } }));
  expect(window.bulkheads).toEqual({ from: 10, to: 10 });
});

test.each([
  [{ budget: '1s' }, {}, 'p99 of 1 s is beyond the 860 ms'],
  [{ sweep: { timeouts: [100, 200] } }, {}, 'Every timeout that was tried is below'],
  [{ sweep: { timeouts: ['9s'] } }, {}, 'None of the timeouts'],
  [{ sweep: { timeouts: ['1s'], attempts: [1] } }, {}, 'Raise sweep.payments'],
  [{}, { needsSlots: 25 }, 'fails: loses 10%'],
])('with %j and %j there is no window, and it says why', async (changes, world, reason) => {
  const request = await requestWith(changes);
  const swept = await sweep(model(world), request);
  expect(swept.window).toBeUndefined();
  expect(obstacleTo(request, swept)).toContain(reason);
  expect(decisionsOf(request)[0]).toMatchObject({
    budget: expect.any(String),
    timeout: 'to be measured',
    p99: 'to be measured',
  });
});

test.each([
  [undefined, []],
  [() => 0.2, ['as written', 'just inside']],
  [() => 0, ['well below']],
])('a fresh run that contradicts the window is not a confirmation (%#)', async (cutOffAt, disagreeing) => {
  const request = await requestWith();
  const { window } = await sweep(model(), request);
  const confirmations = await confirm(
    model({ cutOffAt }),
    request,
    window,
    settingsFor(request, window.chosen),
  );
  expect(confirmations.filter(({ agrees }) => !agrees).map(({ place }) => place)).toEqual(disagreeing);
});

test('for any numbers, a timeout that fits passes check, and its trials are bounded and keep her load', async () => {
  const base = await requestWith();
  const numbers = fc.record({
    rate: fc.constantFrom(0.05, 1, 5, 80, 2_000, 100_000),
    slots: fc.integer({ min: 4, max: 5_000 }),
    budget: fc.constantFrom(100, 450, 5_000, 60_000),
    latency: fc.constantFrom(0, 2, 80, 900, 20_000).map((ms) => [
      [0, ms / 2],
      [1, ms],
    ]),
  });
  const property = fc.asyncProperty(numbers, async (changes) => {
    const request = { ...base, ...changes };
    const candidate = pairsOf(request).at(-1);
    if (!candidate) return;
    const settings = settingsFor(request, candidate);
    const hers = ['timeout-below-p99', 'too-few-slots', 'breaker-slow-below-median'];
    expect(findingsOf(settings).filter(({ rule }) => !hers.includes(rule))).toEqual([]);

    const trials = [];
    const run = (trial) => trials.push(trial) && model()(trial);
    for (const trial of [tryHealthy, tryCrowding, tryHung]) await trial(run, request, settings);
    for (const { settings, durationMs, rates } of trials) {
      Settings.parse(settings);
      expect(durationMs).toBeLessThanOrEqual(18_000);
      expect(rates.pay).toBeLessThanOrEqual(TRIAL_RATE + 1e-9);
    }
    expect(trials[1].settings.tarjetas.slots).toBeLessThanOrEqual(request.slots);
  });
  await fc.assert(property, { seed: 7, numRuns: 25 });
});

test('the crowding trial keeps her pool and her concurrency', async () => {
  const request = await requestWith();
  let seen;
  await tryCrowding((trial) => model()((seen = trial)), request, settingsFor(request, pairsOf(request)[0]));
  const { p50, p99 } = percentilesOf(seen.settings.faults.antifraude.latency);
  expect(seen.settings.tarjetas.slots).toBe(28);
  expect((seen.rates.pay * p50) / (5 * 150)).toBeCloseTo(1, 1);
  expect((seen.rates.pay * p99) / (5 * 1_000)).toBeCloseTo(1, 0);
});

test('4 losses in 900 show a loss within 1%, and 14 one beyond it', async () => {
  const request = await requestWith();
  const hung = { slotsHeld: 1, overran: 0, blocksFailed: 0 };
  const verdictAt = (count) =>
    assess(
      request,
      { timeoutMs: 2_000, attempts: 1, bulkhead: 20 },
      { lost: { count, of: 900 }, cutOff: { count: 0, of: 900 } },
      hung,
    ).verdict;
  expect([4, 5, 13, 14].map(verdictAt)).toEqual(['safe', 'unclear', 'unclear', 'unsafe']);
});

test.each([
  [{ latency: undefined }, 'latency: Missing'],
  [{ budget: 5 }, 'budget: Must be from 100 to 60000 ms'],
  [{ latency: { p50: 200, p99: 100 } }, 'Must have p50 ≤'],
  [{ latency: { column: 'ms' } }, 'latency.file: Missing'],
  [{ latency: { file: 'none.csv' } }, 'none.csv: there is no such file'],
  [{ goals: { lost: '0.1%' } }, 'set sweep.payments to at least 2704'],
  [{ sweep: { bulkheads: [28] } }, 'below the 28 slots'],
])('%j is refused', async (changes, says) => {
  await expect(requestWith(changes)).rejects.toThrow(says);
});

test('a p95 can stand in for the p90', async () => {
  const { latency } = await requestWith({ latency: { p50: '100ms', p95: '0,4 s', p99: '1s' } });
  expect(latency).toEqual({ p50: 100, p90: 295, p99: 1_000 });
});

import { expect, test } from '@jest/globals';
import { findingsOf } from '../../lab/src/check/findings.ts';
import { LESSON_IDS } from '../../lab/src/lessons/catalogue.ts';
import { patchFromDotted } from '../../lab/src/settings/dotted.ts';
import { applyPatch } from '../../lab/src/settings/patch.ts';
import { PRESETS } from '../../lab/src/settings/presets.ts';

const after = (changes) => findingsOf(applyPatch(PRESETS.safe, patchFromDotted(changes.split(' '))));

const UNCONFINED = 'tarjetas.bulkhead=false screening.bulkhead=false holding.bulkhead=false';

test.each(['safe', 'high-volume'])('the %s preset has no findings', (name) => {
  expect(findingsOf(PRESETS[name])).toEqual([]);
});

// prettier-ignore
test.each([
  ['screening.timeout=false', 'no-timeout', 'screening.timeout', 'the whole deadline of 4.8 s'],
  ['forwarding.timeout=5s', 'timeout-never-fires', 'forwarding.timeout', '5 s ≥ 5 s (terminal.timeout)'],
  ['holding.timeout=4.9s', 'timeout-never-fires', 'holding.timeout', '4.9 s ≥ 4.8 s (forwarding.timeout)'],
  ['deadline=false screening.timeout=10s', 'timeout-outlasts-caller', 'screening.timeout', 'go on for 5.2 s'],
  ['faults.antifraude.latency=sluggish screening.timeout=300', 'timeout-below-p99', 'screening.timeout', '300 ms < 1 s'],
  ['faults.cuentas.latency=[[0,0],[0.98,100],[1,2900]]', 'timeout-below-p99', 'holding.timeout', '1 s < 1.5 s'],
  ['screening.timeout=2s screening.retry.attempts=3', 'attempts-exceed-budget', 'screening.retry.attempts', '3 × 2 s + 150 ms of waits = 6.15 s > 4.8 s'],
  ['screening.retry.attempts=3 screening.retry.delay=1s', 'attempts-exceed-budget', 'screening.retry.attempts', '3 × 1 s + 3 s of waits'],
  ['forwarding.timeout=3s', 'attempts-exceed-budget', 'forwarding.retry.attempts', '6.05 s > 5 s'],
  ['forwarding.retry.again=true forwarding.retry.attempts=3 screening.retry.attempts=3', 'retries-multiply', 'forwarding.retry', '= 9×'],
  ['idempotency=false', 'retries-multiply', 'forwarding.retry', '3 (terminal.attempts) × 2 (forwarding.retry) × 2 (screening.retry) = 12×'],
  ['forwarding.retry.attempts=3 screening.retry.attempts=3', 'retries-at-two-layers', 'forwarding.retry', '= 9×'],
  ['screening.retry.jitter=none', 'retry-without-jitter', 'screening.retry.jitter', 'exactly 50 ms'],
  ['screening.retry.delay=0', 'retry-without-jitter', 'screening.retry.delay', 'exactly 0 ms'],
  ['screening.retry.budget=false', 'retry-without-budget', 'screening.retry.budget', '2× the load'],
  ['screening.retry.budget.ratio=5', 'retry-without-budget', 'screening.retry.budget', '2× the load'],
  ['screening.retry=false faults.antifraude.errorRate=20%', 'no-retry', 'screening.retry', 'would lose 0.8%'],
  ['idempotency=false', 'retry-without-idempotency', 'idempotency', '= 180 €'],
  [`${UNCONFINED} screening.retry=false sizedFor.rate=40`, 'slots-run-out', 'screening.bulkhead', '40/s × 1 s = 40 > 28'],
  ['screening.bulkhead.slots=28', 'bulkhead-leaves-nothing', 'screening.bulkhead.slots', '28 ≥ 28'],
  ['tarjetas.bulkhead=false', 'bulkhead-leaves-nothing', 'screening.bulkhead.queue', '20 + 20 ≥ 28'],
  ['tarjetas.slots=24', 'bulkhead-leaves-nothing', 'tarjetas.bulkhead.slots', '24 ≥ 24'],
  ['sizedFor.rate=300', 'too-few-slots', 'screening.bulkhead.slots', '300/s × 80 ms = 24 > 20'],
  ['screening.breaker.minCalls=2', 'breaker-too-few-calls', 'screening.breaker.minCalls', 'in 9.75% of such runs'],
  ['screening.breaker.failureRatio=10%', 'breaker-too-few-calls', 'screening.breaker.failureRatio', '1 of 10'],
  ['sizedFor.rate=0.5', 'breaker-never-decides', 'screening.breaker.window', '0.5/s × 10 s = 5 < 10'],
  ['screening.breaker.slow=50', 'breaker-slow-below-median', 'screening.breaker.slow', '50 ms < 80 ms'],
  ['screening.breaker.mode=disabled', 'no-breaker', 'screening.breaker', 'waits out its 1 s'],
  ['screening.breaker.mode=forced-open', 'breaker-forced-open', 'screening.breaker.mode', '100%'],
  ['screening.order=[breaker,retry,bulkhead,timeout]', 'retry-inside-breaker', 'screening.order', '10 × 2 = 20'],
  ['screening.fallback=assume-valid', 'fallback-reports-success', 'screening.fallback', 'unchecked'],
  ['reversals=false', 'no-reversals', 'reversals', '168 h'],
])('%s is %s', (changes, rule, key, sum) => {
  const finding = after(changes).find((each) => each.rule === rule && each.key === key);
  expect(finding?.arithmetic).toContain(sum);
  expect(LESSON_IDS).toContain(finding.lesson);
  expect(finding.es.suggestion).not.toBe(finding.suggestion);
  expect(finding.es.arithmetic).not.toMatch(/\d\.\d|NaN|undefined|Infinity/);
});

test.each([
  ['a timeout exactly at the p99', 'faults.antifraude.latency=sluggish'],
  ['a dependency that is down, which no timeout should wait for', 'faults.antifraude.latency=slow'],
  ['heavy traffic behind a bulkhead', 'sizedFor.rate=40'],
  ['light traffic with no bulkhead', UNCONFINED],
  ['one attempt with no jitter or budget', 'screening.retry={attempts:\t1,jitter:\tnone,budget:\tfalse}'],
  [
    'a breaker that needs very many calls',
    'sizedFor.rate=200 screening.breaker={minCalls:\t10000,window:\t1m}',
  ],
])('%s is no mistake', (_, changes) => {
  expect(after(changes)).toEqual([]);
});

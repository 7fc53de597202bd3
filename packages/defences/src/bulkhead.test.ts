import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import { expect, jest, test } from '@jest/globals';
import { fails, hangs, pass, start, succeeds, takes, useFakeClock, watch } from './harness.testing.ts';
import { bulkhead } from './index.ts';

useFakeClock();

const NUMBERS = { slots: 1, queue: 1, maxWaitMs: 100, shrinkAfterMs: false };
const REFUSED = { type: 'refused', defence: 'bulkhead', reason: 'bulkhead-full' };
const queued = (waitedMs, isAdmitted) => ({ type: 'queued', defence: 'bulkhead', waitedMs, isAdmitted });

function occupiedBy(work) {
  const started = start(bulkhead(NUMBERS));
  watch(started.call(work));
  return started;
}

test("bottleneck's hidden backlog: a full queue refuses with no time passing", async () => {
  const { call, layer, events } = occupiedBy(hangs);
  watch(call(succeeds));
  await expect(call(succeeds)).rejects.toMatchObject({ reason: 'bulkhead-full', retryAfterMs: 1000 });
  expect(layer.gauges()).toEqual({ size: 1, busy: 1, queued: 1 });
  expect(events).toEqual([REFUSED]);
});

test('a call is refused once it has waited maxWaitMs', async () => {
  const { call, events } = occupiedBy(hangs);
  const outcome = watch(call(succeeds));
  await pass(100);
  expect(outcome).toMatchObject({ error: { reason: 'bulkhead-full' }, atMs: 100 });
  expect(events).toEqual([queued(100, false), REFUSED]);
});

test('maxWaitMs bounds neither the work nor its deadline, and hides no failure', async () => {
  const { call, events } = occupiedBy(takes(60));
  const work = jest.fn(takes(500, fails('server-error')));
  const outcome = watch(call(work));
  await pass(560);
  expect(work.mock.calls[0][0]).toBe(Deadline.endless);
  expect(outcome.error.reason).toBe('server-error');
  expect(events).toEqual([queued(60, true)]);
});

test('expired work is dropped, and makes room in the queue', async () => {
  const { call } = occupiedBy(takes(60));
  const work = jest.fn(succeeds);
  const expired = watch(call(work, Deadline.after(20)));
  await pass(20);
  const later = watch(call(succeeds));
  await pass(40);
  expect(expired).toEqual({ error: new DeadlineExceeded(), atMs: 20 });
  expect(work).not.toHaveBeenCalled();
  expect(later.value).toBe('ok');
});

test('new numbers keep the calls in progress, and admit waiters', () => {
  const { call, layer } = occupiedBy(hangs);
  watch(call(hangs));
  layer.retune({ ...NUMBERS, slots: 2, queue: 0 });
  watch(call(hangs));
  expect(layer.gauges()).toEqual({ size: 2, busy: 2, queued: 0 });
});

test('with shrinkAfterMs, a round of slow calls halves the slots once, and only answers grow them back', async () => {
  const { call, layer } = start(bulkhead({ slots: 8, shrinkAfterMs: 100 }));
  for (let count = 0; count < 8; count++) watch(call(takes(150)));
  await pass(150);
  expect(layer.gauges().size).toBe(4);

  for (let count = 0; count < 50; count++) await call(fails('circuit-open')).catch(() => undefined);
  expect(layer.gauges().size).toBe(4);

  for (let count = 0; count < 50; count++) await call(succeeds);
  expect(layer.gauges().size).toBe(8);
});

test('however slow the dependency, one slot is left to find out when it is back', async () => {
  const { call, layer } = start(bulkhead({ slots: 2, shrinkAfterMs: 100 }));
  for (let round = 0; round < 3; round++) {
    watch(call(takes(150)));
    await pass(151);
  }
  expect(layer.gauges().size).toBe(1);
});

import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import { expect, test } from '@jest/globals';
import { hangs, pass, start, succeeds, takes, useFakeClock, watch } from './harness.testing.ts';
import { crossingOf, occupying, Slots } from './index.ts';

useFakeClock();

test('two policies compete for the same slots, and only a wait is reported', async () => {
  const slots = new Slots(1);
  const [payments, blocks] = [start(occupying(slots)), start(occupying(slots))];
  watch(payments.call(takes(100)));
  const impatient = watch(blocks.call(succeeds, Deadline.after(30)));
  const patient = watch(blocks.call(succeeds));
  expect(blocks.layer.gauges()).toEqual({ size: 1, busy: 1, queued: 2 });
  await pass(100);
  expect(impatient).toEqual({ error: new DeadlineExceeded(), atMs: 30 });
  expect(patient).toEqual({ value: 'ok', atMs: 100 });
  expect(payments.events).toEqual([]);
  expect(blocks.events).toEqual([
    { type: 'queued', defence: 'slots', waitedMs: 30, isAdmitted: false },
    { type: 'queued', defence: 'slots', waitedMs: 100, isAdmitted: true },
  ]);
});

test('starting again or retuning resizes the slots, and frees none', () => {
  const defence = occupying(new Slots(1));
  watch(start(defence).call(hangs));
  const layer = defence.start(crossingOf({ name: 'test' }), { slots: 5 });
  expect(layer.gauges()).toEqual({ size: 5, busy: 1, queued: 0 });
  layer.retune({ slots: 2 });
  expect(layer.gauges()).toEqual({ size: 2, busy: 1, queued: 0 });
});

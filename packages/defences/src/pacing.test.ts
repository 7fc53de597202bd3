import { AsyncLocalStorage } from 'node:async_hooks';
import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import { expect, jest, test } from '@jest/globals';
import { fails, pass, start, succeeds, takes, useFakeClock, watch } from './harness.testing.ts';
import { pacing } from './index.ts';

useFakeClock();

/** bottleneck's own zero-length timers add a few milliseconds to each job. */
const tenths = (outcomes) => outcomes.map(({ atMs }) => Math.round(atMs / 100));

test('a backlog is started at an even pace, failures included', async () => {
  const { call } = start(pacing({ perSecond: 10, concurrency: 4 }));
  const jobs = [succeeds, fails('timeout'), succeeds, succeeds, succeeds].map((work) => watch(call(work)));
  await jest.runAllTimersAsync();
  expect(tenths(jobs)).toEqual([0, 1, 2, 3, 4]);
  expect(jobs[1].error.reason).toBe('timeout');
});

test('slow jobs are held to the concurrency', async () => {
  const { call, layer } = start(pacing({ perSecond: 10, concurrency: 2 }));
  const jobs = [1, 2, 3].map(() => watch(call(takes(1000))));
  expect(layer.gauges()).toEqual({ size: 2, busy: 2, queued: 1 });
  await jest.runAllTimersAsync();
  expect(tenths(jobs)).toEqual([10, 11, 20]);
});

test('bottleneck cannot cancel a queued job, but an expired one leaves at once and uses no turn', async () => {
  const { call } = start(pacing({ perSecond: 1, concurrency: 4 }));
  const work = jest.fn(succeeds);
  watch(call(succeeds));
  const expired = [100, 200, 300, 400, 500].map((ms) => watch(call(work, Deadline.after(ms))));
  const patient = watch(call(succeeds));
  await jest.runAllTimersAsync();
  expect(work).not.toHaveBeenCalled();
  expect(expired).toEqual([100, 200, 300, 400, 500].map((atMs) => ({ error: new DeadlineExceeded(), atMs })));
  expect(tenths([patient])).toEqual([10]);
});

test("bottleneck runs a job in another's async context, but here each keeps its own", async () => {
  const context = new AsyncLocalStorage();
  const { call } = start(pacing({ concurrency: 2 }));
  const names = ['Ana', 'Luis', 'Marta'];
  const jobs = names.map((name) => context.run(name, () => watch(call(async () => context.getStore()))));
  await jest.runAllTimersAsync();
  context.disable();
  expect(jobs.map(({ value }) => value)).toEqual(names);
});

test("bottleneck's reservoir stops refilling on new settings, but here old and new both keep going", async () => {
  const [old, fresh] = [start(pacing({ perSecond: 1 })), start(pacing({ perSecond: 2 }))];
  const oldJobs = [1, 2, 3].map(() => watch(old.call(succeeds)));
  old.layer.close?.();
  const freshJobs = [1, 2, 3].map(() => watch(fresh.call(succeeds)));
  await pass(3000);
  expect(tenths([...oldJobs, ...freshJobs])).toEqual([0, 10, 20, 0, 5, 10]);
  expect(jest.getTimerCount()).toBe(0);
});

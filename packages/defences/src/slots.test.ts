import { AsyncLocalStorage } from 'node:async_hooks';
import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import { expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import {
  cancellable,
  fails,
  hangs,
  pass,
  sleep,
  succeeds,
  takes,
  useFakeClock,
  watch,
} from './harness.testing.ts';
import { Slots } from './index.ts';

useFakeClock();

const { endless } = Deadline;

test('a free slot is taken at once, with no timer', () => {
  const work = jest.fn(hangs);
  watch(new Slots(1).run(Deadline.after(100), work));
  expect(work).toHaveBeenCalled();
  expect(jest.getTimerCount()).toBe(0);
});

test('waiters go in order of arrival, and a newcomer cannot slip in', async () => {
  const slots = new Slots(1);
  const order = [];
  const arrive = (name) =>
    slots.run(endless, () => {
      order.push(name);
      return sleep(10);
    });
  watch(arrive('first').then(() => arrive('newcomer')));
  watch(arrive('second'));
  watch(arrive('third'));
  await pass(40);
  expect(order).toEqual(['first', 'second', 'third', 'newcomer']);
});

test.each([0, 1, 2])('waiter %d of three leaves the queue the moment its caller does', async (leaver) => {
  const slots = new Slots(1);
  const { deadline, hangUp } = cancellable();
  watch(slots.run(endless, takes(100)));
  const waiters = [0, 1, 2].map((index) => watch(slots.run(index === leaver ? deadline : endless, succeeds)));
  hangUp();
  expect(slots.queued).toBe(2);
  await pass(100);
  expect(waiters.splice(leaver, 1)).toEqual([{ error: new DeadlineExceeded('cancelled'), atMs: 0 }]);
  expect(waiters).toMatchObject([{ value: 'ok' }, { value: 'ok' }]);
});

test('work whose deadline ends just as its turn comes never starts', async () => {
  const slots = new Slots(1);
  const { deadline, hangUp } = cancellable();
  const work = jest.fn(succeeds);
  watch(slots.run(endless, hangs));
  const waiting = slots.run(deadline, work);
  slots.resize(2);
  hangUp();
  await expect(waiting).rejects.toThrow(DeadlineExceeded);
  await expect(slots.run(deadline, work)).rejects.toThrow(DeadlineExceeded);
  expect(work).not.toHaveBeenCalled();
  expect(slots.busy).toBe(1);
});

test('work that outlives its deadline keeps its slot', async () => {
  const slots = new Slots(1);
  watch(slots.run(Deadline.after(10), takes(100)));
  await pass(50);
  expect(slots.busy).toBe(1);
});

test('after shrinking, nobody starts until there is room', async () => {
  const slots = new Slots(2);
  const calls = [takes(10), takes(20), succeeds].map((work) => watch(slots.run(endless, work)));
  slots.resize(1);
  await pass(20);
  expect(calls.map(({ atMs }) => atMs)).toEqual([10, 20, 20]);
});

test('a waiter runs in its own async context', async () => {
  const context = new AsyncLocalStorage();
  const slots = new Slots(1);
  const run = (name) => context.run(name, () => slots.run(endless, async () => context.getStore()));
  expect(await Promise.all([run('Ana'), run('Luis')])).toEqual(['Ana', 'Luis']);
  context.disable();
});

test.each([0, 1.5, NaN])('a size of %d is refused', (size) => {
  expect(() => new Slots(size)).toThrow(RangeError);
});

test('no slot is ever leaked or overbooked', async () => {
  const ms = fc.nat(30);
  const endings = fc.constantFrom(succeeds, fails('timeout'), undefined);
  const jobs = fc.array(fc.record({ arriveMs: ms, leftMs: ms, hangUpMs: ms, workMs: ms, ending: endings }), {
    maxLength: 25,
    size: 'max',
  });
  const size = fc.integer({ min: 1, max: 4 });

  const conserved = fc.asyncProperty(jobs, size, size, ms, async (script, before, after, resizeMs) => {
    const slots = new Slots(before);
    const wrongStarts = [];
    setTimeout(() => slots.resize(after), resizeMs);
    const outcomes = script.map(async (job) => {
      await sleep(job.arriveMs);
      const caller = cancellable();
      const deadline = caller.deadline.atMost(job.leftMs);
      setTimeout(caller.hangUp, job.hangUpMs);
      return slots.run(deadline, () => {
        if (deadline.isOver || slots.busy > slots.size) wrongStarts.push(job);
        if (!job.ending) throw new Error('a bug');
        return takes(job.workMs, job.ending)();
      });
    });
    const all = watch(Promise.allSettled(outcomes));
    await jest.runAllTimersAsync();
    expect(all.value).toHaveLength(script.length);
    expect([slots.busy, slots.queued, wrongStarts]).toEqual([0, 0, []]);
  });
  await fc.assert(conserved, { seed: 28, numRuns: 60 });
});

import { Deadline } from '@bcps/deadline';
import { describe, expect, jest, test } from '@jest/globals';
import {
  cancellable,
  fails,
  hangs,
  pass,
  start,
  succeeds,
  takes,
  useFakeClock,
  watch,
} from './harness.testing.ts';
import { breaker, BREAKER_STATES } from './index.ts';

useFakeClock();

const down = fails('server-error');
const waitsForever = (deadline) => deadline.sleep(Infinity);

function started(numbers) {
  const { layer, call, events } = start(
    breaker({ windowMs: 60_000, minCalls: 4, failureRatio: 0.5, slowMs: 500, openMs: 1000, ...numbers }),
  );
  return {
    layer,
    call,
    events,
    state: () => BREAKER_STATES[layer.gauges().state],
    changes: () => events.filter(({ type }) => type === 'breaker-changed').map(({ state }) => state),
    async repeat(times, work) {
      for (let done = 0; done < times; done++) await call(work).catch(() => {});
    },
  };
}

async function halfOpen() {
  const circuit = started();
  await circuit.repeat(4, down);
  await pass(1000);
  expect(circuit.state()).toBe('half-open');
  return circuit;
}

describe('closed', () => {
  test("opossum's volumeThreshold: it needs a minimum of calls to open", async () => {
    const { repeat, state } = started();
    await repeat(3, down);
    expect(state()).toBe('closed');
    await repeat(1, down);
    expect(state()).toBe('open');
  });

  test.each([
    { failureRatio: 0.5, good: 5, bad: 4, expected: 'closed' },
    { failureRatio: 0.5, good: 5, bad: 5, expected: 'open' },
    { failureRatio: 1, good: 0, bad: 4, expected: 'open' },
    { failureRatio: 0, good: 9, bad: 0, expected: 'closed' },
  ])('at ratio $failureRatio, $good good and $bad bad leave it $expected', async (row) => {
    const { repeat, state } = started({ failureRatio: row.failureRatio });
    await repeat(row.good, succeeds);
    await repeat(row.bad, down);
    expect(state()).toBe(row.expected);
  });

  test('failures slide out of the window', async () => {
    const { repeat, state } = started();
    await repeat(3, down);
    await pass(60_000);
    await repeat(3, down);
    expect(state()).toBe('closed');
  });

  test("opossum's 10 s timeout is off: slow calls get their answer, and count as failures", async () => {
    const { call, state } = started({ minCalls: 1 });
    const outcome = watch(call(takes(20_000)));
    await pass(20_000);
    expect([outcome.value, state()]).toEqual(['ok', 'open']);
  });

  test.each([
    [400, 'closed'],
    [600, 'open'],
  ])("a call cut by the caller's deadline after %d ms leaves it %s", async (ms, expected) => {
    const { call, state } = started({ minCalls: 1 });
    watch(call(waitsForever, Deadline.after(ms)));
    await pass(ms);
    expect(state()).toBe(expected);
  });

  test.each(['rejected', 'throttled', 'contention'])('%s is a sign of life', async (reason) => {
    const { repeat, state } = started();
    await repeat(10, fails(reason));
    await repeat(4, down);
    expect(state()).toBe('closed');
  });

  test.each(['bulkhead-full', 'rate-limited', 'overloaded', 'circuit-open', 'deadline', 'unexpected'])(
    "opossum's capacity and errorFilter: %s is neither a failure nor a success",
    async (reason) => {
      const { repeat, state } = started();
      await repeat(10, fails(reason));
      expect(state()).toBe('closed');
      await repeat(4, down);
      expect(state()).toBe('open');
    },
  );

  test('opossum divides by all fires, but unfinished calls do not dilute the failures', async () => {
    const { call, repeat, state } = started();
    for (let calls = 0; calls < 100; calls++) watch(call(hangs));
    await repeat(4, down);
    expect(state()).toBe('open');
  });
});

describe('open', () => {
  test('refuses without calling, and says when the probe is due', async () => {
    const { call, repeat, events } = started();
    await repeat(4, down);
    await pass(300);
    const work = jest.fn(succeeds);
    await expect(call(work)).rejects.toMatchObject({ reason: 'circuit-open', retryAfterMs: 700 });
    expect(work).not.toHaveBeenCalled();
    expect(events.at(-1)).toEqual({ type: 'refused', defence: 'breaker', reason: 'circuit-open' });
  });

  test.each([
    ['success', succeeds],
    ['failure', down],
  ])("opossum takes a %s begun before it opened for the probe's, but here it is ignored", async (_, then) => {
    const { call, repeat, changes } = started({ slowMs: 5000 });
    watch(call(takes(1100, then)));
    await repeat(4, down);
    await pass(1100);
    expect(changes()).toEqual(['open', 'half-open']);
  });
});

describe('half-open', () => {
  test('lets one probe through, and closes when it succeeds', async () => {
    const { call, changes } = await halfOpen();
    watch(call(takes(100)));
    await expect(call(succeeds)).rejects.toMatchObject({ reason: 'circuit-open', retryAfterMs: 500 });
    await pass(100);
    expect(changes()).toEqual(['open', 'half-open', 'closed']);
  });

  test('a failed probe opens it for another full spell', async () => {
    const { call, repeat, state } = await halfOpen();
    await repeat(1, down);
    await expect(call(succeeds)).rejects.toMatchObject({ retryAfterMs: 1000 });
    await pass(1000);
    expect(state()).toBe('half-open');
  });

  test("opossum's errorFilter closes on a cancelled probe, but here the next call probes", async () => {
    const { call, state } = await halfOpen();
    const { deadline, hangUp } = cancellable();
    watch(call(waitsForever, deadline));
    hangUp();
    await pass(600);
    expect(state()).toBe('half-open');
    expect([await call(succeeds), state()]).toEqual(['ok', 'closed']);
  });

  test('a hung probe leaves opossum half-open, but here it fails after slowMs', async () => {
    const { call, changes } = await halfOpen();
    watch(call(hangs));
    await pass(1500);
    await call(succeeds);
    expect(changes()).toEqual(['open', 'half-open', 'open', 'half-open', 'closed']);
  });

  test("opossum's window outlasts a recovery, but here refusals and old failures are forgotten", async () => {
    const { repeat, state } = started();
    await repeat(1000, down);
    await pass(1000);
    await repeat(1, succeeds);
    await repeat(3, down);
    expect(state()).toBe('closed');
    await repeat(1, down);
    expect(state()).toBe('open');
  });
});

test('disabled, it lets everything through', async () => {
  const { call, repeat, state } = started({ mode: 'disabled' });
  await repeat(10, down);
  expect([await call(succeeds), state()]).toEqual(['ok', 'disabled']);
});

test('forced open, it lets nothing through and never probes', async () => {
  const { call, state } = started({ mode: 'forced-open' });
  await pass(5000);
  await expect(call(succeeds)).rejects.toMatchObject({ reason: 'circuit-open', retryAfterMs: 1000 });
  expect(state()).toBe('forced-open');
});

test('closing it stops every timer, those of replaced opossum breakers too', async () => {
  const { layer, call, repeat } = await halfOpen();
  await call(succeeds);
  await repeat(4, down);
  await pass(1000);
  watch(call(hangs));
  layer.close();
  expect(jest.getTimerCount()).toBe(0);
});

test('its timers do not keep the process alive', async () => {
  jest.useRealTimers();
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
  const before = timers();
  const { layer, repeat } = started();
  await repeat(4, down);
  expect(timers()).toBe(before);
  layer.close();
});

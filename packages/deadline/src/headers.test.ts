import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { Deadline, DEADLINE_HEADER, MalformedDeadline } from './index.ts';

const GRPC = 'grpc-timeout';
const ENVOY = 'x-envoy-expected-rq-timeout-ms';
const SEEDED = { seed: 28, numRuns: 500 };

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test.each([
  [{}, Infinity],
  [{ [DEADLINE_HEADER]: '250' }, 250],
  [{ [DEADLINE_HEADER]: '0' }, 0],
  [{ [DEADLINE_HEADER]: '250, 100' }, 100],
  [{ [DEADLINE_HEADER]: ['100', '250'] }, 100],
  [{ [DEADLINE_HEADER]: '250', get: 'a header, not a method' }, 250],
  [{ [GRPC]: '1H' }, 3_600_000],
  [{ [GRPC]: '2M' }, 120_000],
  [{ [GRPC]: '3S' }, 3000],
  [{ [GRPC]: '4m' }, 4],
  [{ [GRPC]: '5000u' }, 5],
  [{ [GRPC]: '6000000n' }, 6],
  [{ [ENVOY]: '300' }, 300],
  [{ [ENVOY]: '0' }, Infinity],
  [{ [DEADLINE_HEADER]: '900', [GRPC]: '1S', [ENVOY]: '800' }, 800],
])('%j allows %d ms', (headers, ms) => {
  expect(Deadline.fromHeaders(headers).remainingMs).toBe(ms);
});

test("reads the Fetch API's Headers", () => {
  expect(Deadline.fromHeaders(new Headers({ 'Deadline-Remaining-Ms': '250' })).remainingMs).toBe(250);
});

test.each([
  ...['', '-1', '1.5', '1e3', '0x10', 'NaN', 'Infinity', '5,', '9'.repeat(16)].map((text) => [
    DEADLINE_HEADER,
    text,
  ]),
  ...['5', '5s', 'S', '123456789S'].map((text) => [GRPC, text]),
  [ENVOY, 'soon'],
])('%s: %j is malformed', (header, text) => {
  expect(() => Deadline.fromHeaders({ [header]: text })).toThrow(new RegExp(`^The ${header} header must be`));
});

test('writes the time left at that moment, and nothing when endless', () => {
  const deadline = Deadline.after(100);
  jest.advanceTimersByTime(30);
  expect(deadline.toHeaders()).toEqual({ [DEADLINE_HEADER]: '70' });
  expect(deadline.cancelledBy(AbortSignal.abort()).toHeaders()).toEqual({ [DEADLINE_HEADER]: '0' });
  expect(Deadline.endless.toHeaders()).toEqual({});
});

test('a hop never adds time, and loses less than a millisecond', () => {
  const hop = fc.property(fc.double({ min: -1e3, max: 1e14, noNaN: true }), (ms) => {
    const sent = Deadline.after(ms);
    const lostMs = sent.remainingMs - Deadline.fromHeaders(sent.toHeaders()).remainingMs;
    expect(lostMs).toBeGreaterThanOrEqual(0);
    expect(lostMs).toBeLessThan(1);
  });
  fc.assert(hop, SEEDED);
});

test('any header gives either a time or MalformedDeadline', () => {
  const nearlyValid = fc.string({ unit: fc.constantFrom(...'0123456789, .-HSmn') });
  const texts = fc.oneof(fc.string(), nearlyValid);
  const read = fc.property(fc.constantFrom(DEADLINE_HEADER, GRPC, ENVOY), texts, (header, text) => {
    try {
      return Deadline.fromHeaders({ [header]: text }).remainingMs >= 0;
    } catch (error) {
      return error instanceof MalformedDeadline && error.header === header;
    }
  });
  expect(fc.check(read, SEEDED)).toMatchObject({ failed: false, counterexample: null });
});

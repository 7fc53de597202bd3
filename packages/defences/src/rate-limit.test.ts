import { Deadline } from '@bcps/deadline';
import { expect, test } from '@jest/globals';
import { pass, start, succeeds, useFakeClock } from './harness.testing.ts';
import { rateLimit } from './index.ts';

useFakeClock();

function limiter(numbers) {
  const { call, ...rest } = start(rateLimit((key) => key, { perSecond: 4, burst: 3, ...numbers }));
  const send = (key) => call(succeeds, Deadline.endless, key);
  const admitted = async (keys) =>
    (await Promise.allSettled(keys.map(send))).filter(({ status }) => status === 'fulfilled').length;
  return { ...rest, send, admitted };
}

const flood = (key) => Array(20).fill(key);
const strangers = (count) => Array.from({ length: count }, (_, index) => `stranger-${index}`);

test('a key gets its burst and then the steady rate, and saves no more than a burst', async () => {
  const { admitted } = limiter();
  expect(await admitted(flood('shop'))).toBe(3);
  await pass(500);
  expect(await admitted(flood('shop'))).toBe(2);
  await pass(60_000);
  expect(await admitted(flood('shop'))).toBe(3);
});

test('one key flooding costs another nothing', async () => {
  const { admitted } = limiter();
  await admitted(flood('noisy'));
  expect(await admitted(flood('quiet'))).toBe(3);
});

test('retryAfterMs is exact, and being refused does not put it off', async () => {
  const { admitted, send, events } = limiter();
  await admitted(flood('shop'));
  await pass(125);
  await expect(send('shop')).rejects.toMatchObject({ reason: 'rate-limited', retryAfterMs: 125 });
  expect(events.at(-1)).toEqual({ type: 'refused', defence: 'rateLimit', reason: 'rate-limited' });
  await pass(125);
  expect(await send('shop')).toBe('ok');
});

test('key churn neither grows memory nor wipes the debt of a flooder', async () => {
  const { admitted, layer } = limiter({ maxKeys: 10 });
  await admitted(flood('noisy'));
  const [withOwnBucket, sharingOne] = [9, 3];
  expect(await admitted(strangers(1000))).toBe(withOwnBucket + sharingOne);
  expect(layer.gauges()).toEqual({ keys: 10 });
  expect(await admitted(flood('noisy'))).toBe(0);
});

test('idle keys make room for new ones, even behind a key that is in debt', async () => {
  const { admitted } = limiter({ maxKeys: 3 });
  await admitted([...flood('noisy'), ...strangers(2)]);
  await pass(250);
  expect(await admitted([...flood('Ana'), ...flood('Luis')])).toBe(6);
  expect(await admitted(flood('noisy'))).toBe(1);
});

import { expect, test } from '@jest/globals';

/** A test of what some settings do to a real bank. `keys` names them, with spaces between. */
export const effect = (keys, title, run) => ({ keys: keys.split(' '), title, run });

export function testEffects(lab, effects) {
  test.each(effects.map((each) => [each.keys[0], each.title, each]))('%s: %s', async (_key, _title, each) => {
    lab.keysSet.clear();
    await each.run(lab, await lab.customer());
    // A test cannot vouch for a key that it never set.
    expect([...lab.keysSet]).toEqual(expect.arrayContaining(each.keys));
  });
}

/** The HTTP status, and the `status` and `reason` in a 2xx, as in `200 declined fraud`. */
export const told = ({ status, body }) =>
  status < 300 ? [status, body.status, body.reason].filter(Boolean).join(' ') : String(status);

export async function inTurn(count, call) {
  const results = [];
  while (results.length < count) results.push(await call(results.length));
  return results;
}

/** Timers may fire a millisecond or two early. No test here puts an upper bound on a time. */
export async function expectToTake(ms, work) {
  const startMs = performance.now();
  const result = await work();
  expect(performance.now() - startMs).toBeGreaterThan(ms - 5);
  return result;
}

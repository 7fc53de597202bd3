import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { request } from '../support/http.ts';
import { sleep } from '../support/waiting.ts';
import { freePort, outcomesOf, useWorkbench } from './support.ts';

const bench = useWorkbench();

/** `handle` plays a service whose answers look right. It is given its request, its dependency and its orders. */
async function outcomesFor(handle, file = {}) {
  const port = await freePort();
  const orders = new Map();
  const call = (headers, signal) => request(`http://127.0.0.1:${port}`, 'POST', '/', { headers, signal });
  const { url } = await bench.serve(async ({ method, headers }, _body, response) => {
    if (method === 'GET') return [200, orders.size];
    const [key, budgetMs] = [headers['idempotency-key'], Number(headers['deadline-remaining-ms'])];
    const record = () => [201, { id: orders.set(key, orders.get(key) ?? randomUUID()).get(key) }];
    return handle({ key, budgetMs, call, record, response });
  });
  const quick = { settle: 0, budget: 200, grace: 600 };
  return outcomesOf(
    await bench.run({ request: { url }, effects: { url }, dependency: { port }, ...quick, ...file }),
  );
}

const DEADLINES_ONLY = { keyHeader: false, effects: undefined };
const AGAIN = 'A repeat reaches the dependency under a new key';

test.concurrent.each([
  ['its own key', (key) => ({ 'idempotency-key': key ?? 'none' }), 'passed'],
  ['a new key', () => ({ 'idempotency-key': randomUUID() }), AGAIN],
  ['no key', () => ({}), 'untested'],
])('one order, but a charge for every copy, with %s', async (_name, headersOf, outcome) => {
  const outcomes = await outcomesFor(async ({ key, call, record }) => {
    await call(headersOf(key));
    return record();
  });
  expect(outcomes).toMatchObject({
    replay: outcome,
    concurrent: outcome,
    'dropped-answer': outcome,
    'hang-up': outcome,
  });
});

test.concurrent('two calls for each order are not taken for a repeat', async () => {
  const started = new Map();
  const outcomes = await outcomesFor(async ({ key, call, record }) => {
    if (!started.has(key))
      started.set(key, Promise.all([call({}), call({ 'idempotency-key': randomUUID() })]));
    await started.get(key);
    return record();
  });
  expect(outcomes).toMatchObject({ replay: 'passed', concurrent: 'passed', 'hang-up': 'passed' });
});

test.concurrent.each([
  [500, false, 'The key stays stuck'],
  [400, true, 'A retry cannot learn that the work was done'],
])(
  'after a hang-up the key only ever gets %d',
  async (status, isDone, fault) => {
    const [started, spoiled] = [new Map(), new Set()];
    const outcomes = await outcomesFor(async ({ key, budgetMs, call, record }) => {
      // Of the requests that are repeated, only the one that is hung up on has the short budget.
      if (budgetMs === 200) spoiled.add(key);
      if (!started.has(key)) started.set(key, call({}));
      await started.get(key);
      if (spoiled.has(key) && isDone) record();
      return spoiled.has(key) ? [status] : record();
    });
    expect(outcomes['hang-up']).toBe(fault);
  },
  60_000,
);

test.concurrent('answers that differ only by echoing the key prove nothing', async () => {
  const echo = ({ key }) => [201, { status: 'paid', link: `/orders/${key}` }];
  const outcomes = await outcomesFor(echo, { effects: undefined, dependency: undefined });
  expect(outcomes).toMatchObject({ replay: 'untested', concurrent: 'untested' });
});

test.concurrent(
  'repeats that a rate limit turned away do not show that a key has one effect',
  async () => {
    let heard = 0;
    const outcomes = await outcomesFor(({ record }) => (++heard > 3 ? [429] : record()), {
      dependency: undefined,
    });
    expect(new Set(Object.values(outcomes))).toEqual(new Set(['untested']));
  },
  60_000,
);

test.concurrent('a spent budget that is refused, while the work goes on behind the answer', async () => {
  const outcomes = await outcomesFor(
    ({ budgetMs, call }) => {
      if (budgetMs > 0) return [200];
      sleep(50).then(() => call({}).catch(() => undefined));
      return [504];
    },
    { ...DEADLINES_ONLY, settle: 1_000 },
  );
  expect(outcomes['spent-budget']).toBe('Work is started for a caller who has left');
});

test.concurrent('a 500 is not known to be a refusal, if nothing shows what was done', async () => {
  const outcomes = await outcomesFor(({ budgetMs }) => [budgetMs > 0 ? 200 : 500], {
    ...DEADLINES_ONLY,
    dependency: undefined,
  });
  expect(outcomes['spent-budget']).toBe('untested');
});

test.concurrent('a budget that is passed on in whole seconds, and so as 0', async () => {
  const outcomes = await outcomesFor(
    async ({ budgetMs, call }) => [
      (await call({ 'deadline-remaining-ms': Math.floor(budgetMs / 1_000) })).status,
    ],
    DEADLINES_ONLY,
  );
  expect(outcomes['budget-passed-on']).toBe('The dependency is told that no time is left');
});

test.concurrent('a constant budget is not excused by a rate limit on the second request', async () => {
  const outcomes = await outcomesFor(
    async ({ budgetMs, call }) => [
      budgetMs === 80 ? 429 : (await call({ 'deadline-remaining-ms': 100 })).status,
    ],
    DEADLINES_ONLY,
  );
  expect(outcomes['budget-passed-on']).toBe('untested');
});

test.concurrent.each([
  ['too often', 6, () => 'same', 'Retries multiply the load'],
  ['under a new key', 2, randomUUID, 'Each retry carries a new key'],
])(
  'a service that retries only timeouts, %s',
  async (_name, attempts, keyOf, fault) => {
    const outcomes = await outcomesFor(
      async ({ budgetMs, call }) => {
        if (budgetMs !== 3_000) return [200];
        for (let attempt = 0; attempt < attempts; attempt++)
          await call({ 'idempotency-key': keyOf() }, AbortSignal.timeout(250)).catch(() => undefined);
        return [504];
      },
      { effects: undefined, budget: 3_000 },
    );
    expect(outcomes['slow-dependency']).toBe(fault);
  },
  60_000,
);

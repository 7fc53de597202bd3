import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { request } from '../support/http.ts';
import { sleep } from '../support/waiting.ts';
import { freePort, outcomesOf, useWorkbench } from './support.ts';

const bench = useWorkbench();

/** A service that keeps its keys, but for one flaw. */
async function probeKeyed(flaw, file = {}) {
  const kept = new Map();
  let effects = 0;
  const { url } = await bench.serve(async ({ method, headers }, body) => {
    if (method === 'GET') return [200, { data: { count: flaw === 'still count' ? 0 : effects } }];
    const key = headers['idempotency-key'];
    if (!key || body.includes('invalid')) return [400];
    const answerOf = ({ id }) => [
      201,
      flaw === 'blank answers' ? {} : { id, ...(flaw === 'clock' && { at: randomUUID() }) },
    ];
    const earlier = kept.get(key);
    if (earlier && earlier.body !== body && flaw !== 'ignores body') return [422];
    if (earlier?.id) return flaw === 'refuses replays' ? [400] : answerOf(earlier);
    if (earlier && flaw !== 'race') return [flaw === 'crashes' ? 500 : 409];
    kept.set(key, { body });
    await sleep(flaw === 'race' || flaw === 'crashes' ? 250 : 0);
    kept.set(key, { body, id: ++effects });
    return answerOf(kept.get(key));
  });
  return bench.run({
    request: { url, body: { n: 1 }, headers: { 'Idempotency-Key': 'copied', 'Content-Length': '1' } },
    changedBody: { n: 2 },
    effects: { url, field: 'data.count' },
    deadlineHeader: false,
    settle: 0,
    ...file,
  });
}

test.concurrent.each([
  [
    'no flaw',
    {},
    { replay: 'passed', 'missing-key': 'passed', 'one-effect': 'passed', 'spent-budget': 'untested' },
  ],
  ['race', {}, { replay: 'passed', concurrent: 'Copies that overlap each do the work' }],
  ['crashes', {}, { concurrent: 'A copy that overlaps gets an error instead of 409' }],
  ['ignores body', {}, { replay: 'passed', 'changed-body': 'A key is accepted for a different request' }],
  [
    'refuses replays',
    {},
    {
      replay: 'A replay is refused instead of answered',
      'dropped-answer': 'A retry cannot learn that the work was done',
    },
  ],
  ['clock', {}, { replay: 'Copies of one request get different answers' }],
  ['clock', { idField: 'id' }, { replay: 'passed' }],
  ['no flaw', { changedBody: { n: 'invalid' } }, { 'changed-body': 'untested' }],
  [
    'no flaw',
    { effects: undefined },
    { replay: 'passed', 'dropped-answer': 'untested', 'one-effect': 'untested' },
  ],
  ['blank answers', { effects: undefined }, { replay: 'untested', concurrent: 'untested' }],
])('keys: %s, with %j', async (flaw, file, expected) => {
  expect(outcomesOf(await probeKeyed(flaw, file))).toMatchObject(expected);
});

test.each([
  ['still count', {}, 'Two separate requests had 0 effects'],
  ['no flaw', { idField: 'missing' }, 'does not have idField'],
])(
  'a file that cannot measure the service makes the run invalid: %s, with %j',
  async (flaw, file, reason) => {
    expect(await probeKeyed(flaw, file)).toMatchObject({
      verdict: 'invalid',
      reason: expect.stringContaining(reason),
      checks: [],
    });
  },
);

/** A service that refuses a spent budget, and otherwise does as `work` says with its dependency. */
async function probeCaller(work, file = {}) {
  const port = await freePort();
  const header = file.deadlineHeader ?? 'deadline-remaining-ms';
  const call = (headers) => request(`http://127.0.0.1:${port}`, 'POST', '/', { headers });
  const { url } = await bench.serve(async ({ headers }) => {
    const budgetMs = parseInt(headers[header]);
    return budgetMs === 0 ? [504] : [(await work(call, budgetMs)).status];
  });
  return bench.run({
    request: { url },
    keyHeader: false,
    dependency: { port },
    settle: 0,
    budget: 200,
    grace: 600,
    ...file,
  });
}

const told = (ms) => ({ 'deadline-remaining-ms': ms });

test.concurrent.each([
  [
    'copies its budget',
    (call, ms) => call(told(ms)),
    {},
    { 'budget-passed-on': 'The budget does not shrink' },
  ],
  [
    'sends a constant',
    (call) => call(told(100)),
    {},
    { 'budget-passed-on': "What is passed on ignores the caller's budget" },
  ],
  [
    'speaks gRPC',
    (call, ms) => call({ 'grpc-timeout': `${ms - 5}000u` }),
    { deadlineHeader: 'grpc-timeout' },
    { 'spent-budget': 'passed', 'budget-passed-on': 'passed' },
  ],
  [
    'has its own header',
    (call, ms) => call({ 'x-left': ms - 5 }),
    { deadlineHeader: 'x-left' },
    { 'budget-passed-on': 'passed' },
  ],
  [
    'answers without cancelling',
    (call, ms) => Promise.race([call({}), sleep(ms, { status: 504 }, { ref: false })]),
    {},
    { 'slow-dependency': 'An abandoned call is left running' },
  ],
  [
    'never calls the stand-in',
    () => ({ status: 200 }),
    {},
    { 'budget-passed-on': 'untested', retries: 'untested', 'slow-dependency': 'untested' },
  ],
  [
    'retries under a new key',
    async (call) => {
      const first = await call({ 'idempotency-key': randomUUID() });
      return first.status === 200 ? first : call({ 'idempotency-key': randomUUID() });
    },
    { keyHeader: 'idempotency-key' },
    { retries: 'Each retry carries a new key' },
  ],
])('deadlines: a service that %s', async (_name, work, file, expected) => {
  expect(outcomesOf(await probeCaller(work, file))).toMatchObject(expected);
});

import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { PRESETS } from '../../lab/src/settings/presets.ts';
import { request } from '../support/http.ts';
import { spoiled } from '../support/spoiled.ts';
import { sharedLab } from './harness.ts';

const deaths = [];
const lab = sharedLab({ onDeath: ({ lastOutput }) => deaths.push(lastOutput) });
const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 40) };

async function expectAnswerOrRefusal(method, path, body) {
  const answer = await request(lab.launched.url, method, path, { body: body && JSON.stringify(body) });
  if (answer.status >= 400) expect(answer.body).toMatchObject({ isTransient: false });
  expect(answer.status).toBeLessThan(500);
  expect(deaths).toEqual([]);
  return answer;
}

const LESSON = {
  id: 'mine',
  title: 'Mine',
  question: 'Does it hold?',
  settings: { screening: { timeout: '1s' } },
  traffic: [{ who: 'shops', rate: 5, until: '2s', amountCents: 100 }],
  timeline: [{ at: '1s', set: { faults: { antifraude: { errorRate: 0.2 } } } }],
  arms: ['broken', 'fixed'].map((role) => ({ name: role, role, expect: { 'shops.approved': { min: 1 } } })),
};
const RUN = { lesson: LESSON, arm: 'fixed', seed: 1 };
const OBSERVATION = { index: 0, status: 'declined', reason: 'fraud', durationMs: 1, attempts: 1, lateMs: 0 };

test.each([
  ['PATCH', '/api/banks/main/settings', PRESETS.safe],
  ['POST', '/api/banks/main/runs', RUN],
  ['PATCH', '/api/console/traffic', { isOn: false, rate: 5 }],
  ['POST', '/api/console/errands', { errand: 'unblock' }],
  ['POST', '/api/console/banks/main/reviews', { id: 'trf_0', decision: 'retry' }],
  ['POST', '/api/console/exercise', { lesson: 'none', step: 'break' }],
])(
  '%s %s answers or refuses a spoiled body, and no service dies of it',
  async (method, path, body) => {
    const survives = fc.asyncProperty(spoiled(body), async (sent) => {
      const { status } = await expectAnswerOrRefusal(method, path, sent);
      if (status === 201) await lab.bank.reset();
    });
    await fc.assert(survives, RUNS);
    await lab.bank.reset();
  },
  120_000,
);

test("a driver's spoiled observations are taken or refused, and the audit still works", async () => {
  const { id } = (await lab.api.post('/api/banks/main/runs', RUN)).body;
  await lab.api.post(`/api/runs/${id}/start`);
  const survives = fc.asyncProperty(spoiled({ observations: [OBSERVATION] }), async (sent) => {
    await expectAnswerOrRefusal('POST', `/api/runs/${id}/observations`, sent);
  });
  await fc.assert(survives, RUNS);
  expect((await lab.api.post(`/api/runs/${id}/finish`)).status).toBe(200);
}, 120_000);

test.each([
  '/?',
  '/api/banks/?',
  '/api/banks/main/audit?account=?',
  '/api/banks/main/payments/?/faults',
  '/api/lessons/?',
  '/api/runs/?',
  '/api/console/banks/main/waterfalls/?',
])('GET %s answers or refuses any text in the place of the last ?', async (path) => {
  for (const text of ['%', '%00', '%ED%A0%80', '..%2F', '__proto__', '%F0%9F%92%B6', 'x'.repeat(300)])
    await expectAnswerOrRefusal('GET', path.replace(/\?(?!.*\?)/, text));
});

import { expect, test } from '@jest/globals';
import { Unavailable } from '../../packages/defences/src/index.ts';
import { PERSISTENCE } from '../../services/cuentas/src/policies.ts';
import { useBank } from '../support/bank.ts';
import { problemOf } from '../support/http.ts';
import { eventually, times } from '../support/waiting.ts';

const bank = useBank({ replicas: { cuentas: 2 }, without: ['breaker', 'timeout'] });

const antifraudeFails = () => bank.intercept('validating', () => Promise.reject(new Unavailable('timeout')));
const antifraudeRecovers = () =>
  bank.intercept('validating', (deadline, input, next) => next(deadline, input));
const makeDue = () => bank.sql(`UPDATE cuentas.transfers SET next_try_at = now() WHERE status = 'pending'`);
const find = async (id) => (await bank.cuentas.get(`/transfers/${id}`)).body;
const review = (id, action) => bank.cuentas.post(`/transfers/${id}/${action}`);
const until = (id, status) => eventually(async () => expect((await find(id)).status).toBe(status));

/** Eva's transfer of 30 € to Leo, pending, with the reconcilers stopped and Antifraude still down. */
async function pending() {
  const [eva, leo] = [await bank.customer(), await bank.customer(0)];
  await bank.pause('reconcile');
  antifraudeFails();
  const answer = await eva.transfer(leo.accountId, 30_00, { key: 'rent' });
  expect(answer).toMatchObject({ status: 202, body: { status: 'pending' } });
  const money = async () => [await eva.money(), (await leo.money()).balance];
  return { eva, leo, id: answer.body.id, money };
}
const HELD = [{ balance: 100_00, held: 30_00 }, 0];
const MOVED = [{ balance: 70_00, held: 0 }, 30_00];
const GIVEN_BACK = [{ balance: 100_00, held: 0 }, 0];

async function deadLetter() {
  const transfer = await pending();
  for (let round = 0; round < PERSISTENCE.tries; round++) {
    expect((await find(transfer.id)).status).toBe('pending');
    await makeDue();
    await bank.runJob('reconcile');
  }
  return transfer;
}

test.each([
  ['fraud', 'acc_mule', 30_00],
  ['fraud', 'acc_ana', 5_000_01],
  ['insufficient-funds', 'acc_ana', 6_000_01],
  ['unknown-beneficiary', 'bank:merchants', 30_00],
])('a transfer is rejected for %s (to %s, %i) and costs nothing', async (reason, to, amountCents) => {
  const eva = await bank.customer(6_000_00);
  expect(await eva.transfer(to, amountCents)).toMatchObject({
    status: 200,
    body: { status: 'rejected', reason },
  });
  expect(await eva.money()).toEqual({ balance: 6_000_00, held: 0 });
});

test('a transfer from nobody, or to oneself, creates no money', async () => {
  const eva = await bank.customer();
  const order = { fromAccountId: 'bank:deposits', toAccountId: eva.accountId, amountCents: 30_00 };
  const { body } = await bank.cuentas.post('/transfers', order, { headers: { 'idempotency-key': 'k' } });
  expect(body).toMatchObject({ status: 'rejected', reason: 'unknown-account' });
  expect(problemOf(await eva.transfer(eva.accountId, 30_00))).toBe('400 invalid-request');
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
});

test('a key belongs to one order of one account', async () => {
  const [eva, leo] = [await bank.customer(), await bank.customer()];
  const validating = bank.gateBefore('validating');
  const first = eva.transfer('acc_ana', 30_00, { key: 'k' });
  await validating.reached;
  expect(problemOf(await eva.transfer('acc_ana', 30_00, { key: 'k' }))).toBe('409 in-progress');
  validating.open();
  await first;
  expect(problemOf(await eva.transfer('acc_ana', 31_00, { key: 'k' }))).toBe('422 key-reused');
  expect(problemOf(await eva.transfer('acc_luis', 30_00, { key: 'k' }))).toBe('422 key-reused');
  expect((await leo.transfer('acc_ana', 30_00, { key: 'k' })).body.status).toBe('completed');
  for (const { money } of [eva, leo]) expect(await money()).toEqual({ balance: 70_00, held: 0 });
});

test('while Antifraude cannot answer, the money is held and can be neither spent nor sent twice', async () => {
  const { eva, leo, id, money } = await pending();
  const replay = await eva.transfer(leo.accountId, 30_00, { key: 'rent' });
  expect(replay).toMatchObject({ status: 202, headers: { 'idempotent-replayed': 'true' } });
  expect((await bank.cuentas.get(`/transfers/${id}`)).status).toBe(202);
  expect((await eva.purchase(80_00).send()).body.reason).toBe('insufficient-funds');
  expect(await money()).toEqual(HELD);

  antifraudeRecovers();
  await makeDue();
  bank.resume('reconcile');
  await until(id, 'completed');
  expect(await money()).toEqual(MOVED);
});

test("a transfer's hold is out of reach of the /holds endpoints", async () => {
  const { eva, id, money } = await pending();
  const attempts = [
    bank.cuentas.post(`/holds/${id}/release`),
    bank.cuentas.post(`/holds/${id}/capture`),
    bank.cuentas.put(`/holds/${id}`, { accountId: eva.accountId, amountCents: 1 }),
  ];
  for (const attempt of attempts) expect(problemOf(await attempt)).toBe('400 invalid-request');
  expect(await money()).toEqual(HELD);
  await review(id, 'reject');
});

test('two reconcilers validate a backlog once each, at their pace', async () => {
  const [eva, leo] = [await bank.customer(), await bank.customer(0)];
  await bank.pause('reconcile');
  antifraudeFails();
  await times(20, (index) => eva.transfer(leo.accountId, index + 1));
  const asked = [];
  bank.intercept(
    'validating',
    (deadline, input, next) => (asked.push(input.amountCents), next(deadline, input)),
  );
  await makeDue();

  const startMs = performance.now();
  await bank.runJob('reconcile');
  // Ten each, at ten a second. A loaded machine can only make it longer.
  expect(performance.now() - startMs).toBeGreaterThan(800);
  expect(asked.sort((a, b) => a - b)).toEqual(await times(20, (index) => index + 1));
  expect([await eva.money(), await leo.money()]).toEqual([
    { balance: 100_00 - 210, held: 0 },
    { balance: 210, held: 0 },
  ]);
});

test('a transfer that one reconciler is working on is left alone by the other', async () => {
  const { id, money } = await pending();
  const validating = bank.gateAfter('validating');
  await makeDue();
  const round = bank.runJob('reconcile');
  await validating.reached;
  antifraudeFails();
  await bank.runJob('reconcile');
  validating.open();
  await round;
  expect(await find(id)).toMatchObject({ status: 'completed', tries: 1 });
  expect(await money()).toEqual(MOVED);
});

test('a transfer that has just failed is not tried again until its wait is over', async () => {
  const { id } = await pending();
  await bank.sql('UPDATE cuentas.transfers SET tries = 5, next_try_at = now() WHERE id = $1', id);
  await bank.runJob('reconcile');
  await bank.runJob('reconcile');
  expect((await find(id)).tries).toBe(6);
  await review(id, 'reject');
});

test('after its tries a transfer waits for an operator, who can send it round again', async () => {
  const { id, money } = await deadLetter();
  const { items } = (await bank.cuentas.get('/transfers?status=needs-review')).body;
  expect(items).toMatchObject([{ id, status: 'needs-review', tries: PERSISTENCE.tries }]);
  antifraudeRecovers();
  await bank.runJob('reconcile');
  expect(await money()).toEqual(HELD);

  expect(await review(id, 'retry')).toMatchObject({ status: 202, body: { status: 'pending', tries: 0 } });
  await bank.runJob('reconcile');
  expect(await money()).toEqual(MOVED);
  for (const action of ['retry', 'reject']) expect(problemOf(await review(id, action))).toBe('409 conflict');
  expect(await money()).toEqual(MOVED);
});

test('an operator can reject a dead letter, which gives its money back once', async () => {
  const { id, money } = await deadLetter();
  for (const { body } of await times(3, () => review(id, 'reject'))) {
    expect(body).toMatchObject({ status: 'rejected', reason: 'operator' });
  }
  expect(problemOf(await review(id, 'retry'))).toBe('409 conflict');
  expect(await money()).toEqual(GIVEN_BACK);
});

test('a verdict that arrives after the operator has rejected moves nothing', async () => {
  const { id, money } = await pending();
  const validating = bank.gateAfter('validating');
  await makeDue();
  const round = bank.runJob('reconcile');
  await validating.reached;
  await review(id, 'reject');
  validating.open();
  await round;
  expect(await money()).toEqual(GIVEN_BACK);
});

test('a request and a reconciler that both hear "clear" move the money once', async () => {
  const [eva, leo] = [await bank.customer(), await bank.customer(0)];
  await bank.pause('reconcile');
  const validating = bank.gateAfter('validating');
  const answer = eva.transfer(leo.accountId, 30_00);
  await validating.reached;
  antifraudeRecovers();
  await makeDue();
  await bank.runJob('reconcile');
  validating.open();
  expect((await answer).body.status).toBe('completed');
  expect([await eva.money(), (await leo.money()).balance]).toEqual(MOVED);
});

test('transfers in both directions, through both replicas, all complete and lose nothing', async () => {
  const pair = [await bank.customer(), await bank.customer()];
  const answers = await times(60, (index) => {
    const via = bank.replicas.cuentas[Math.floor(index / 2) % 2];
    return pair[index % 2].transfer(pair[1 - (index % 2)].accountId, 1_00, { via });
  });
  for (const { body } of answers) await until(body.id, 'completed');
  for (const { money } of pair) expect(await money()).toEqual({ balance: 100_00, held: 0 });
});

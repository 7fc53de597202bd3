// Each test stops one step short of its commit, so that the other meets it at the worst moment.
import { expect, test } from '@jest/globals';
import { useBank } from '../support/bank.ts';
import { problemOf } from '../support/http.ts';

const bank = useBank();

const PLACE_HOLD = `SELECT cuentas.place_hold($1, $2, $3, 60000, now() + $4::interval) AS hold`;

async function racing(commit, request) {
  await bank.untilLockWaiters(1);
  await commit();
  return request;
}

test('balance first, then the insert: two copies of a hold of 30 would reserve 60', async () => {
  const { accountId, purchase, money } = await bank.customer();
  const { id } = purchase();
  const commit = await bank.uncommitted(PLACE_HOLD, id, accountId, 30_00, '1 min');
  const copy = await racing(commit, bank.cuentas.put(`/holds/${id}`, { accountId, amountCents: 30_00 }));
  expect(copy.body.status).toBe('held');
  expect(await money()).toEqual({ balance: 100_00, held: 30_00 });
});

test('balance minus the sum of holds: two holds of 60 would both fit in 100', async () => {
  const eva = await bank.customer();
  const commit = await bank.uncommitted(PLACE_HOLD, eva.purchase().id, eva.accountId, 60_00, '1 min');
  const second = await racing(commit, eva.purchase(60_00).send());
  expect(second.body).toMatchObject({ status: 'declined', reason: 'insufficient-funds' });
  expect(await eva.money()).toEqual({ balance: 100_00, held: 60_00 });
});

test('update, else insert a tombstone: a release would miss a hold that has not committed', async () => {
  const { accountId, purchase, money } = await bank.customer();
  const { id } = purchase();
  const commit = await bank.uncommitted(PLACE_HOLD, id, accountId, 30_00, '1 min');
  const release = await racing(commit, bank.cuentas.post(`/holds/${id}/release`));
  expect(release.body.status).toBe('released');
  expect(await money()).toEqual({ balance: 100_00, held: 0 });
});

test('update, else insert a tombstone: a reversal would miss a payment that has not committed', async () => {
  const eva = await bank.customer();
  const purchase = eva.purchase();
  const start = `SELECT tarjetas.start_payment($1, $2, $3, $4, 3000, now() + '1 min')`;
  const commit = await bank.uncommitted(start, purchase.id, eva.terminalId, purchase.key, eva.cardId);
  expect((await racing(commit, purchase.reverse())).status).toBe(202);
  expect(await purchase.rowStatus()).toBe('reversed');
});

test('insert or select in one statement: a concurrent duplicate would find no row at all', async () => {
  const eva = await bank.customer();
  const purchase = eva.purchase();
  const start = `SELECT tarjetas.start_payment($1, $2, $3, $4, 3000, now() + '1 min')`;
  const commit = await bank.uncommitted(start, purchase.id, eva.terminalId, purchase.key, eva.cardId);
  expect(problemOf(await racing(commit, purchase.sendTo(bank.tarjetas)))).toBe('409 in-progress');
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
  await purchase.reverse();
});

test('the deadline in the WHERE clause: a hold would be placed after a long wait for the lock', async () => {
  const { accountId, purchase, money } = await bank.customer();
  const unlock = await bank.lock('cuentas.accounts', accountId);
  // Straight to Postgres, since the service's lock timeout and its cancellation would usually get there first.
  const late = bank.sql(PLACE_HOLD, purchase().id, accountId, 30_00, '40 ms');
  const [{ hold }] = await racing(unlock, late);
  expect(hold.status).toBe('released');
  expect(await money()).toEqual({ balance: 100_00, held: 0 });
});

test('whatever the statement, the table itself refuses an overdraft', async () => {
  const { accountId } = await bank.customer();
  const overdraw = bank.sql('UPDATE cuentas.accounts SET held_cents = 10001 WHERE id = $1', accountId);
  await expect(overdraw).rejects.toThrow('no_overdraft');
});

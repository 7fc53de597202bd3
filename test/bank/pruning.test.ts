import { expect, test } from '@jest/globals';
import { useBank } from '../support/bank.ts';

const bank = useBank();

/** Moves a payment and its hold into the past, and prunes. A hold lasts 7 days. */
async function after(days, { id }) {
  const back = (...columns) => columns.map((name) => `${name} = ${name} - interval '${days} days'`).join();
  await bank.sql(`UPDATE tarjetas.payments SET ${back('created_at', 'hold_expires_at')} WHERE id = $1`, id);
  await bank.sql(`UPDATE cuentas.holds SET ${back('created_at', 'expires_at')} WHERE id = $1`, id);
  await bank.runJob('expire');
  await bank.runJob('prune');
}

test('a key outlives its hold by 30 days, and the hold outlives the key', async () => {
  const purchase = (await bank.customer()).purchase();
  await purchase.send();
  await after(36, purchase);
  expect((await purchase.send()).body.status).toBe('expired');
  await after(2, purchase);
  expect([await purchase.rowStatus(), await purchase.holdStatus()]).toEqual([undefined, 'expired']);
  await after(58, purchase);
  expect(await purchase.holdStatus()).toBe('expired');
  await after(2, purchase);
  expect(await purchase.holdStatus()).toBeUndefined();
});

test('a tombstone stops a late payment for 30 days', async () => {
  const purchase = (await bank.customer()).purchase();
  await purchase.reverse();
  await after(29, purchase);
  expect((await purchase.send()).body.status).toBe('reversed');
  await after(2, purchase);
  expect(await purchase.rowStatus()).toBeUndefined();
});

test('a row that owes a release is kept, however old', async () => {
  const purchase = (await bank.customer()).purchase();
  await purchase.send();
  await bank.pause('release');
  await purchase.reverse();
  await after(50, purchase);
  expect(await purchase.rowStatus()).toBe('reversed');
});

test('a row that is undecided is kept, however old', async () => {
  const purchase = (await bank.customer()).purchase();
  bank.intercept('screening', () => Promise.reject(new TypeError('a bug')));
  await purchase.sendTo(bank.tarjetas);
  await after(400, purchase);
  expect(await purchase.rowStatus()).toBe('started');
  await purchase.reverse();
});

test('a captured payment cannot be charged again once its key has been pruned', async () => {
  const eva = await bank.customer();
  const purchase = eva.purchase();
  await purchase.send();
  await purchase.capture();
  await after(400, purchase);
  expect(await purchase.rowStatus()).toBeUndefined();
  expect((await purchase.send()).body.status).toBe('declined');
  await bank.settled();
  expect(await eva.money()).toEqual({ balance: 70_00, held: 0 });
});

test('the hold of an unfinished transfer is kept, however old', async () => {
  const eva = await bank.customer();
  await bank.pause('reconcile');
  bank.intercept('validating', () => Promise.resolve({ status: 'unknown' }));
  const { body } = await eva.transfer('acc_ana', 30_00);
  await after(400, body);
  expect((await bank.cuentas.post(`/transfers/${body.id}/reject`)).status).toBe(200);
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
});

// With every defence on, and deadlines as terminals send them: one customer's trouble stays her own.
import { request } from 'node:http';
import { expect, test } from '@jest/globals';
import { pay } from '../../k6/lib/terminal.ts';
import { openWire } from '../../lab/src/node-wire.ts';
import { useBank } from '../support/bank.ts';
import { times } from '../support/waiting.ts';

const bank = useBank();

test("a locked account does not open Tarjetas's breaker on Cuentas", async () => {
  const [eva, leo] = [await bank.customer(), await bank.customer()];
  const unlock = await bank.lock('cuentas.accounts', eva.accountId);
  for (const { body } of await times(15, () => eva.purchase(1_00).send()))
    expect(body.status).toBe('declined');
  expect((await leo.purchase(1_00).send()).body.status).toBe('approved');

  await unlock();
  await bank.settled();
  expect([(await eva.money()).held, (await leo.money()).held]).toEqual([0, 1_00]);
});

test('a terminal that reuses a key by mistake does not reverse the purchase that owns it', async () => {
  const eva = await bank.customer();
  const { wire, close } = openWire();
  const manners = { timeout: 5_000, attempts: 1, repeatAfter: false, reverses: true };
  const buy = (amountCents) =>
    pay(wire, manners, [bank.gateway.url], {
      key: 'one',
      terminalId: 'till',
      cardId: eva.cardId,
      amountCents,
    });
  expect(await buy(60_00)).toMatchObject({ status: 'approved' });
  expect(await buy(7_00)).toMatchObject({ status: 'failed', reason: '422', owesReversal: false });
  await close();

  await bank.settled();
  expect((await eva.money()).held).toBe(60_00);
});

test('an Idempotency-Key that is sent twice is refused, and not taken for a new key', async () => {
  const eva = await bank.customer();
  const headers = { 'content-type': 'application/json', 'idempotency-key': ['twice', 'twice'] };
  const reply = await new Promise((resolve) =>
    request(`${bank.gateway.url}/payments`, { method: 'POST', headers }, resolve).end(
      JSON.stringify({ terminalId: 'till', cardId: eva.cardId, amountCents: 5_00 }),
    ),
  );
  expect(reply.resume().statusCode).toBe(400);
  expect((await eva.money()).held).toBe(0);
});

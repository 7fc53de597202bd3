import { describe, expect, test } from '@jest/globals';
import { SERVICES, useBank } from '../support/bank.ts';
import { problemOf } from '../support/http.ts';
import { eventually } from '../support/waiting.ts';

describe.each([
  { form: 'in one process', bundled: [] },
  { form: 'as four bundles', bundled: Object.keys(SERVICES) },
])('the bank $form', ({ bundled }) => {
  const bank = useBank({ bundled });

  test('Ana and Luis have an account and a card from the first start', async () => {
    for (const name of ['ana', 'luis']) {
      const { accountId } = (await bank.tarjetas.get(`/cards/card_${name}`)).body;
      expect((await bank.cuentas.get(`/accounts/${accountId}`)).body.availableCents).toBe(1_000_00);
    }
  });

  test('a payment holds its money once, and a capture takes it once', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase(30_00);
    expect((await purchase.send()).body).toEqual({ id: purchase.id, status: 'approved' });
    expect((await purchase.send()).body).toEqual({ id: purchase.id, status: 'approved' });
    expect((await bank.cuentas.get(`/accounts/${eva.accountId}`)).body).toEqual({
      id: eva.accountId,
      holder: 'Eva',
      balanceCents: 100_00,
      heldCents: 30_00,
      availableCents: 70_00,
    });

    expect((await purchase.capture()).body).toEqual({ id: purchase.id, status: 'captured' });
    expect(problemOf(await purchase.capture())).toBe('409 conflict');
    expect(await purchase.status()).toBe('captured');
    expect(await eva.money()).toEqual({ balance: 70_00, held: 0 });
  });

  test('a reversal gives the money back, however often it is repeated', async () => {
    const eva = await bank.customer();
    const [kept, undone] = [eva.purchase(10_00), eva.purchase(30_00)];
    await Promise.all([kept.send(), undone.send()]);
    for (let copy = 0; copy < 3; copy++) expect((await undone.reverse()).status).toBe(202);
    await bank.settled();
    expect(await undone.status()).toBe('reversed');
    expect(await eva.money()).toEqual({ balance: 100_00, held: 10_00 });
  });

  test('a blocked card pays nothing until it is unblocked', async () => {
    const eva = await bank.customer();
    expect((await eva.block()).body.isBlocked).toBe(true);
    expect((await eva.purchase().send()).body).toMatchObject({ status: 'declined', reason: 'card-blocked' });
    expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
    expect((await eva.unblock()).body.isBlocked).toBe(false);
    expect((await eva.purchase().send()).body.status).toBe('approved');
  });

  test('a transfer moves its money once', async () => {
    const [eva, leo] = [await bank.customer(), await bank.customer(0)];
    const first = await eva.transfer(leo.accountId, 40_00, { key: 'rent' });
    const again = await eva.transfer(leo.accountId, 40_00, { key: 'rent' });
    expect(first).toMatchObject({ status: 200, body: { status: 'completed' } });
    expect(again).toMatchObject({ body: first.body, headers: { 'idempotent-replayed': 'true' } });
    expect(await eva.money()).toEqual({ balance: 60_00, held: 0 });
    expect(await leo.money()).toEqual({ balance: 40_00, held: 0 });
  });

  test('a hold that nobody captures expires and frees its money', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await purchase.send();
    await purchase.expire();
    await eventually(async () => expect(await eva.money()).toEqual({ balance: 100_00, held: 0 }));
    expect(await purchase.status()).toBe('expired');
  });
});

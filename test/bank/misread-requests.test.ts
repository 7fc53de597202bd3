// Requests that a bank could take for something else, and so move the wrong money.
import { describe, expect, test } from '@jest/globals';
import { useBank } from '../support/bank.ts';

const bank = useBank();

test('a key padded with spaces, which HTTP strips from a header, is the same key in its reversal', async () => {
  const eva = await bank.customer();
  const purchase = eva.purchase(30_00, '000417      ');
  const { body } = await purchase.send();
  expect((await purchase.reverse()).body).toEqual({ paymentId: body.id });
  await bank.settled();
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
});

describe('a capture takes no fields', () => {
  const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
  const REFUSED = [400, { balance: 100_00, held: 30_00 }];
  const TAKEN = [200, { balance: 70_00, held: 0 }];

  test.each([
    ['an amount is refused, and not taken for the whole', { amountCents: 5_00 }, {}, REFUSED],
    ['so is an amount in a form', 'amountCents=500', FORM, REFUSED],
    ['an empty body is none', '', FORM, TAKEN],
    ['so is an empty object, of whatever type', '{}', FORM, TAKEN],
    ['and null', 'null', {}, TAKEN],
  ])('%s', async (_, body, headers, outcome) => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await purchase.send();
    const { status } = await bank.gateway.post(`/payments/${purchase.id}/capture`, body, { headers });
    expect([status, await eva.money()]).toEqual(outcome);
  });
});

test('a block is not refused for having a body, which would leave a lost card in use', async () => {
  const { cardId } = await bank.customer();
  const { body } = await bank.tarjetas.post(`/cards/${cardId}/block`, { reason: 'lost' });
  expect(body.isBlocked).toBe(true);
});

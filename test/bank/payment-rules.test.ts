import { describe, expect, test } from '@jest/globals';
import { useBank } from '../support/bank.ts';
import { problemOf, within } from '../support/http.ts';
import { metric } from '../support/metrics.ts';
import { eventually, times } from '../support/waiting.ts';

const bank = useBank({ proxied: ['postgres'], without: ['timeout'] });
const UNTOUCHED = { balance: 100_00, held: 0 };

const placeHold = ({ accountId }, { id, fields }) =>
  bank.cuentas.put(`/holds/${id}`, { accountId, amountCents: fields.amountCents });

async function approved() {
  const eva = await bank.customer();
  const purchase = eva.purchase();
  expect((await purchase.send()).body.status).toBe('approved');
  return { eva, purchase };
}

describe('whatever comes first leaves a row', () => {
  test('a payment that arrives after its own reversal holds nothing', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    expect(await purchase.reverse()).toMatchObject({ status: 202, body: { paymentId: purchase.id } });
    expect((await purchase.send()).body).toEqual({ id: purchase.id, status: 'reversed' });
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('a hold that arrives after its own release holds nothing', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    const holding = bank.gateBefore('holding');
    const answer = purchase.send();
    await holding.reached;
    await purchase.reverse();
    await bank.settled();
    holding.open();
    expect((await answer).body.status).toBe('reversed');
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('a late copy of a refused hold holds nothing, though the money has since come in', async () => {
    const [eva, leo] = [await bank.customer(0), await bank.customer()];
    const purchase = eva.purchase();
    expect((await purchase.send()).body).toMatchObject({ status: 'declined', reason: 'insufficient-funds' });
    await leo.transfer(eva.accountId, 100_00);
    expect((await placeHold(eva, purchase)).body.status).toBe('refused');
    expect(await eva.money()).toEqual(UNTOUCHED);
  });
});

describe('when Tarjetas cannot tell whether its decision was committed', () => {
  test('it says "unknown" and releases nothing, because the approval may stand', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    bank.proxies.postgres.loseAnswerTo('tarjetas.decide_payment');
    expect(problemOf(await purchase.sendTo(bank.tarjetas))).toBe('503 outcome-unknown');

    await bank.runJob('release');
    expect((await purchase.send()).body.status).toBe('approved');
    expect(await eva.money()).toEqual({ balance: 100_00, held: 30_00 });
  });

  test('it says "unknown" too if Postgres does not answer at all', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await bank.lock('tarjetas.cards', eva.cardId);
    const answer = await purchase.sendTo(bank.tarjetas);
    expect(answer).toMatchObject({ status: 503, body: { isTransient: true } });
    await purchase.reverse();
    await bank.settled();
    expect(await eva.money()).toEqual(UNTOUCHED);
  });
});

describe('a replay is built from the state now', () => {
  test('it says "reversed" even before the release has been made', async () => {
    const { purchase } = await approved();
    await bank.pause('release');
    await purchase.reverse();
    expect((await purchase.send()).body.status).toBe('reversed');
  });

  test('it says "expired" even before the expiry job has run', async () => {
    const { purchase } = await approved();
    await bank.pause('expire');
    await purchase.expire();
    expect((await purchase.send()).body.status).toBe('expired');
  });

  test('it says "captured", and takes nothing more', async () => {
    const { eva, purchase } = await approved();
    await purchase.capture();
    expect((await purchase.send()).body.status).toBe('captured');
    expect(await eva.money()).toEqual({ balance: 70_00, held: 0 });
  });

  test('a decline stays a decline after its cause has gone, and after a reversal', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await eva.block();
    const { body } = await purchase.send();
    await eva.unblock();
    await purchase.reverse();
    expect((await purchase.send()).body).toEqual(body);
    expect(await eva.money()).toEqual(UNTOUCHED);
  });
});

describe('between capture, reversal and expiry, the row in Cuentas wins', () => {
  test('a reversal after the capture gives nothing back, and the payment says so', async () => {
    const { eva, purchase } = await approved();
    await purchase.capture();
    await purchase.reverse();
    await bank.settled();
    expect(await purchase.status()).toBe('captured');
    expect(await eva.money()).toEqual({ balance: 70_00, held: 0 });
  });

  test('a capture that is overtaken by the release takes nothing', async () => {
    const { eva, purchase } = await approved();
    const capturing = bank.gateBefore('capturing-hold');
    const capture = purchase.capture();
    await capturing.reached;
    await purchase.reverse();
    await bank.settled();
    capturing.open();
    expect(problemOf(await capture)).toBe('409 conflict');
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('a capture waits for a release that is still committing, and takes nothing', async () => {
    const { eva, purchase } = await approved();
    await bank.pause('release');
    await purchase.reverse();
    const commit = await bank.uncommitted('SELECT cuentas.release_hold($1)', purchase.id);
    const capture = bank.cuentas.post(`/holds/${purchase.id}/capture`);
    await bank.untilLockWaiters(1);
    await commit();
    expect(problemOf(await capture)).toBe('409 conflict');
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('a hold that expires while its capture waits for the account is not taken', async () => {
    const { eva, purchase } = await approved();
    await bank.pause('expire');
    const unlock = await bank.lock('cuentas.accounts', eva.accountId);
    await purchase.expire('400 ms');
    const capture = purchase.capture();
    await bank.sql('SELECT pg_sleep(0.4)');
    await unlock();
    expect(problemOf(await capture)).toBe('409 conflict');
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('a capture after expiry is refused with the expiry job stopped', async () => {
    const { eva, purchase } = await approved();
    await bank.pause('expire');
    await purchase.expire();
    expect(problemOf(await purchase.capture())).toBe('409 conflict');
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('a capture of a reversed payment is refused, even while its hold is still there', async () => {
    const { eva, purchase } = await approved();
    await bank.pause('release');
    await purchase.reverse();
    expect(problemOf(await purchase.capture())).toBe('409 conflict');
    expect(await eva.money()).toEqual({ balance: 100_00, held: 30_00 });
  });
});

describe('reversals and releases have a lane of their own', () => {
  test('money is given back while payments fill every slot and queue', async () => {
    const { eva, purchase } = await approved();
    const crowd = await bank.customer();
    const stuck = bank.gateBefore('authorizing');
    const payments = times(30, () => crowd.purchase(1_00).send());
    const busy = { crossing: 'authorizing', defence: 'bulkhead', state: 'busy' };
    await eventually(async () => expect(await metric(bank.tarjetas, 'bcps_slots', busy)).toBe(24));

    expect((await purchase.reverse()).status).toBe(202);
    await eventually(async () => expect(await eva.money()).toEqual(UNTOUCHED));
    expect((await eva.block()).status).toBe(200);
    stuck.open();
    await payments;
  });

  test('a payment whose deadline is spent is still decided and released, without waiting for a sweep', async () => {
    const eva = await bank.customer();
    await bank.pause('decline overdue');
    bank.intercept('holding', async (deadline, input, next) => {
      const hold = await next(deadline, input);
      await bank.sql('SELECT pg_sleep($1)', (deadline.remainingMs + 60) / 1_000);
      return hold;
    });
    const answer = await eva.purchase().sendTo(bank.tarjetas, within(800));
    expect(answer.body).toMatchObject({ status: 'declined', reason: 'out-of-time' });
    await bank.settled();
    expect(await eva.money()).toEqual(UNTOUCHED);
  });
});

test.each([
  ['fraud', 'screening', 5_000_01],
  ['insufficient-funds', 'holding', 100_01],
])('a run of declines for %s is not retried and opens no breaker', async (reason, policy, amountCents) => {
  const eva = await bank.customer();
  let calls = 0;
  bank.intercept(policy, (deadline, input, next) => (calls++, next(deadline, input)));
  for (let count = 0; count < 40; count++) {
    expect((await eva.purchase(amountCents).send()).body.reason).toBe(reason);
  }
  expect(calls).toBe(40);
  expect((await eva.purchase().send()).body.status).toBe('approved');
});

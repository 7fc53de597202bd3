import { describe, expect, test } from '@jest/globals';
import { useBank } from '../support/bank.ts';
import { problemOf, within } from '../support/http.ts';
import { eventually, times } from '../support/waiting.ts';

// Without timeouts, a step stays where a test has stopped it.
const bank = useBank({ replicas: { tarjetas: 2 }, without: ['breaker', 'timeout'] });
const UNTOUCHED = { balance: 100_00, held: 0 };

const makeOverdue = ({ id }) => bank.sql('UPDATE tarjetas.payments SET due_at = now() WHERE id = $1', id);

describe('1. Tarjetas records the key', () => {
  test('a copy that arrives while the first is running gets 409, and is neither screened nor held', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    const screening = bank.gateBefore('screening');
    const first = purchase.send();
    await screening.reached;
    expect(await purchase.rowStatus()).toBe('started');

    for (const replica of bank.replicas.tarjetas) {
      expect(problemOf(await purchase.sendTo(replica))).toBe('409 in-progress');
    }
    expect(await eva.money()).toEqual(UNTOUCHED);
    screening.open();
    expect((await first).body.status).toBe('approved');
    expect(await eva.money()).toEqual({ balance: 100_00, held: 30_00 });
  });

  test('a copy does not take over an overdue payment', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await bank.pause('decline overdue');
    bank.intercept('screening', () => Promise.reject(new TypeError('a bug')));
    await purchase.sendTo(bank.tarjetas);
    await makeOverdue(purchase);
    bank.intercept('screening', (deadline, input, next) => next(deadline, input));

    expect(problemOf(await purchase.send())).toBe('409 in-progress');
    expect(await purchase.holdStatus()).toBeUndefined();
  });

  test('two terminals that choose the same key make two payments', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase(30_00, '1');
    await purchase.send();
    const elsewhere = { ...purchase.fields, terminalId: 'another till' };
    const other = await bank.gateway.post('/payments', elsewhere, { headers: { 'idempotency-key': '1' } });
    expect(other.body.id).not.toBe(purchase.id);
    expect(await eva.money()).toEqual({ balance: 100_00, held: 60_00 });
  });

  test('a card that is already blocked costs Antifraude and Cuentas nothing', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await eva.block();
    await bank.pause('release');
    expect((await purchase.send()).body.reason).toBe('card-blocked');
    expect(await purchase.holdStatus()).toBeUndefined();
  });
});

describe('2 and 3. It asks Antifraude, and then Cuentas', () => {
  test('payments that wait for Antifraude hold no connection, so a card can still be blocked', async () => {
    const [eva, luis] = [await bank.customer(), await bank.customer()];
    const screening = bank.gate();
    let waiting = 0;
    bank.intercept('screening', async (deadline, input, next) => {
      waiting++;
      await screening.pass();
      return next(deadline, input);
    });
    const payments = times(20, () => eva.purchase(1_00).sendTo(bank.tarjetas));
    await eventually(() => expect(waiting).toBe(20));

    const transactions = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%'`;
    expect(await bank.sql(transactions)).toEqual([]);
    expect((await luis.block()).status).toBe(200);
    screening.open();
    await payments;
    expect(await eva.money()).toEqual({ balance: 100_00, held: 20_00 });
  });

  test('a payment that Antifraude declines never touches the money', async () => {
    const eva = await bank.customer(9_000_00);
    const purchase = eva.purchase(5_000_01);
    expect((await purchase.send()).body).toMatchObject({ status: 'declined', reason: 'fraud' });
    await bank.settled();
    expect(await purchase.holdStatus()).toBeUndefined();
  });

  test('a step that cannot finish in time is not started, and nobody else is blamed', async () => {
    const purchase = (await bank.customer()).purchase();
    const screened = [];
    bank.intercept('screening', (deadline, input, next) => (screened.push(input), next(deadline, input)));
    const answer = await eventually(async () => {
      const { status, body } = await purchase.sendTo(bank.tarjetas, within(140));
      expect(status).toBe(200);
      return body;
    });
    expect(answer).toMatchObject({ status: 'declined', reason: 'out-of-time' });
    expect(screened).toEqual([]);
  });
});

describe('4. It approves only if nothing has changed since the hold', () => {
  const makeHoldOld = async (deadline, input, next) => ({
    ...(await next(deadline, input)),
    expiresAt: new Date(0).toISOString(),
  });

  test.each([
    ['the terminal reverses', (_, purchase) => purchase.reverse(), { status: 'reversed' }],
    ['the card is blocked', (eva) => eva.block(), { status: 'declined', reason: 'card-blocked' }],
    [
      'the time runs out',
      (_, purchase) => makeOverdue(purchase),
      { status: 'declined', reason: 'out-of-time' },
    ],
  ])('if %s, it is not approved and nothing stays held', async (_, interfere, outcome) => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await bank.pause('decline overdue');
    const holding = bank.gateAfter('holding');
    const answer = purchase.send();
    await holding.reached;
    expect(await eva.money()).toEqual({ balance: 100_00, held: 30_00 });

    await interfere(eva, purchase);
    holding.open();
    expect((await answer).body).toEqual({ id: purchase.id, ...outcome });
    await bank.settled();
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('if the terminal has hung up, it is not approved and nothing stays held', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    const hangUp = new AbortController();
    bank.intercept('holding', async (deadline, input, next) => {
      const hold = await next(deadline, input);
      hangUp.abort();
      await new Promise((resolve) => deadline.onOver(resolve));
      return hold;
    });
    await expect(purchase.send({ signal: hangUp.signal })).rejects.toThrow('aborted');
    await bank.settled();
    expect(await purchase.rowStatus()).toBe('declined');
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('a hold that has already expired approves nothing', async () => {
    bank.intercept('holding', makeHoldOld);
    expect((await (await bank.customer()).purchase().send()).body.status).toBe('declined');
  });

  test('a hold that Cuentas did not place approves nothing', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await bank.cuentas.post(`/holds/${purchase.id}/release`);
    expect((await purchase.send()).body.status).toBe('declined');
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test.each([
    ['block', 'declined', (eva) => ['SELECT tarjetas.set_blocked($1, true)', eva.cardId]],
    ['reversal', 'reversed', (_, { id }) => [`SELECT tarjetas.reverse_payment($1, '', '')`, id]],
  ])('a %s that is still committing is waited for, not overlooked', async (_, status, statementOf) => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    const holding = bank.gateAfter('holding');
    const answer = purchase.send();
    await holding.reached;
    const commit = await bank.uncommitted(...statementOf(eva, purchase));
    holding.open();
    await bank.untilLockWaiters(1);
    await commit();

    expect((await answer).body.status).toBe(status);
    await bank.settled();
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('time that is lost waiting for the card counts', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await bank.pause('decline overdue');
    const holding = bank.gateAfter('holding');
    const answer = purchase.send();
    await holding.reached;
    const unlock = await bank.lock('tarjetas.cards', eva.cardId);
    await bank.sql(`UPDATE tarjetas.payments SET due_at = now() + '400 ms' WHERE id = $1`, purchase.id);
    holding.open();
    await bank.sql('SELECT pg_sleep(0.4)');
    await unlock();
    expect((await answer).body).toMatchObject({ status: 'declined', reason: 'out-of-time' });
  });
});

describe('5. The sweeper finishes what a request left undone', () => {
  /** A payment whose request broke down just after the hold. */
  async function stranded(customer) {
    const purchase = customer.purchase(1_00);
    bank.intercept('holding', (deadline, input, next) =>
      next(deadline, input).then(() => Promise.reject(new TypeError('a bug'))),
    );
    expect(problemOf(await purchase.sendTo(bank.tarjetas))).toBe('500 internal-error');
    return purchase;
  }

  test('an error deletes no key and releases nothing; once overdue, the row is declined and released', async () => {
    const eva = await bank.customer();
    const purchase = await stranded(eva);
    await bank.runJob('decline overdue');
    await bank.runJob('release');
    expect([await purchase.rowStatus(), await purchase.holdStatus()]).toEqual(['started', 'held']);

    await makeOverdue(purchase);
    await bank.settled();
    expect((await purchase.send()).body).toMatchObject({ status: 'declined', reason: 'out-of-time' });
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('it leaves an approved payment alone, however old', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await purchase.send();
    await makeOverdue(purchase);
    await bank.runJob('decline overdue');
    await bank.settled();
    expect(await eva.money()).toEqual({ balance: 100_00, held: 30_00 });
  });

  test('one locked row does not keep the other payments held', async () => {
    const eva = await bank.customer();
    await bank.pause('decline overdue');
    const [locked, other] = [await stranded(eva), await stranded(eva)];
    for (const purchase of [locked, other]) await makeOverdue(purchase);
    await bank.lock('tarjetas.payments', locked.id);
    bank.resume('decline overdue');
    await eventually(async () => expect(await other.holdStatus()).toBe('released'));
  });

  test('a release is repeated until Cuentas answers', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await purchase.send();
    let tries = 0;
    bank.intercept('releasing', (deadline, input, next) =>
      ++tries === 1 ? Promise.reject(new Error('no answer')) : next(deadline, input),
    );
    await purchase.reverse();
    await bank.settled();
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('two sweepers share out the releases, and ask for each once', async () => {
    const eva = await bank.customer();
    await bank.pause('release');
    await times(10, async () => {
      const purchase = eva.purchase(1_00);
      await purchase.send();
      await purchase.reverse();
    });
    const [{ now }] = await bank.sql('SELECT now()::text');
    const releasing = bank.gate();
    const asked = [];
    bank.intercept('releasing', async (deadline, input, next) => {
      asked.push(input.id);
      await releasing.pass();
      return next(deadline, input);
    });
    const round = bank.runJob('release');
    await eventually(() => expect(asked).toHaveLength(10));
    // A release that has been taken is still owed, but is not due again for the other sweeper to take.
    const booked = 'SELECT FROM tarjetas.payments WHERE release_at > $1';
    expect(await bank.sql(booked, now)).toHaveLength(10);

    releasing.open();
    await round;
    expect(asked).toHaveLength(10);
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('Cuentas expires the other holds while one account is locked, and that one later', async () => {
    const [eva, leo] = [await bank.customer(), await bank.customer()];
    const purchases = [eva.purchase(), leo.purchase(), leo.purchase()];
    for (const purchase of purchases) await purchase.send();
    const unlock = await bank.lock('cuentas.accounts', eva.accountId);
    for (const purchase of purchases) await purchase.expire();
    await eventually(async () => expect(await leo.money()).toEqual(UNTOUCHED));
    await unlock();
    await eventually(async () => expect(await eva.money()).toEqual(UNTOUCHED));
  });

  test('a capture is journalled as two entries that add up to zero', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    await purchase.send();
    await purchase.capture();
    const entries = 'SELECT ledger, amount_cents FROM cuentas.journal WHERE movement_id = $1 ORDER BY 2';
    expect(await bank.sql(entries, purchase.id)).toEqual([
      { ledger: eva.accountId, amount_cents: -30_00 },
      { ledger: 'bank:merchants', amount_cents: 30_00 },
    ]);
  });
});

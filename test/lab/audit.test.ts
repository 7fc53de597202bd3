import { describe, expect, test } from '@jest/globals';
import { FINDING_NAMES } from '../../lab/src/bank/audit.ts';
import { eventually, times } from '../support/waiting.ts';
import { commandLine } from './command-line.ts';
import { inTurn } from './effects/effect.ts';
import { SHARED_POSTGRES, sharedLab } from './harness.ts';

const { bcps } = commandLine();
const SOURCES = { [SHARED_POSTGRES.BCPS_POSTGRES]: SHARED_POSTGRES, embedded: { BCPS_POSTGRES: 'embedded' } };

const findingsIn = (audit) =>
  Object.fromEntries(
    FINDING_NAMES.filter((name) => audit[name].count > 0).map((name) => [name, audit[name]]),
  );
const one = (cents) => ({ count: 1, cents });

describe.each(Object.keys(SOURCES))('the audit, on the %s Postgres', (source) => {
  const lab = sharedLab({ postgres: SOURCES[source] });

  /** The audit gives a new orphan a moment in which to be reversed, and an old one none. */
  async function findingsOf({ accountId, terminalId }) {
    await lab.audit('acc_nobody');
    await lab.sql(
      `UPDATE cuentas.holds SET created_at = created_at - interval '1 h' WHERE account_id = $1`,
      accountId,
    );
    await lab.sql(
      `UPDATE lab.sightings SET seen_at = seen_at - interval '1 h' WHERE terminal_id = $1`,
      terminalId,
    );
    return findingsIn(await lab.audit(accountId));
  }

  test('is clean after every kind of healthy traffic', async () => {
    await lab.set('idempotency=true reversals=true');
    const eva = await lab.customer();
    const [captured, reversed, replayed] = await times(6, async () => {
      const purchase = eva.purchase();
      await purchase.send();
      return purchase;
    });
    await Promise.all([captured.capture(), reversed.reverse(), replayed.send(), eva.purchase().reverse()]);
    await Promise.all([
      eva.purchase(6_000_00).send(),
      eva.transfer('acc_luis', 5_00),
      eva.transfer('acc_mule', 5_00),
    ]);
    await eventually(async () => expect((await eva.money()).held).toBe(4 * 30_00));
    const { status, stdout } = await bcps('audit', '--json', '--lab', lab.launched.url);
    expect([status, JSON.parse(stdout)]).toMatchObject([0, { isClean: true, paymentsChecked: 8 }]);
  });

  test('finds the hold of a plain client that hung up, until it is reversed', async () => {
    await lab.set('deadline=false reversals=true faults.antifraude.latency=500ms');
    const eva = await lab.customer();
    const purchase = eva.purchase(60_00);
    const caller = lab.inBackground(purchase.send);
    await eventually(async () => expect(await purchase.rowStatus()).toBeDefined());
    caller.hangUp();
    await eventually(async () => expect(await purchase.rowStatus()).toBe('approved'));
    expect(await findingsOf(eva)).toEqual({ orphanedHolds: one(60_00) });
    const { status, stdout } = await bcps('audit', '--lab', lab.launched.url);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/Orphaned holds +1 +60 €/)]);

    await purchase.reverse();
    await eventually(async () => expect(await findingsOf(eva)).toEqual({}));
  });

  test('believes a client that repeated its request and then saw the approval', async () => {
    await lab.set('idempotency=true faults.tpv-gateway.lostReplyRate=1');
    const eva = await lab.customer();
    const purchase = eva.purchase();
    const caller = lab.inBackground(purchase.send);
    await eventually(async () => expect(await lab.hits()).toHaveLength(1));
    caller.hangUp();
    await eventually(async () => expect(await findingsOf(eva)).toEqual({ orphanedHolds: one(30_00) }));
    await lab.set('faults.tpv-gateway.lostReplyRate=0');
    await purchase.send();
    expect(await findingsOf(eva)).toEqual({});
  });

  test("takes the word of the lab's own terminal over the gateway's", async () => {
    const eva = await lab.customer();
    const { key, send } = eva.purchase(45_00);
    await send();
    lab.bank.books.record([{ terminalId: eva.terminalId, key, saw: 'nothing' }], 'terminal');
    expect(await findingsOf(eva)).toEqual({ orphanedHolds: one(45_00) });
  });

  test('finds a purchase that was held twice', async () => {
    const eva = await lab.customer();
    await inTurn(2, eva.purchase(60_00).send);
    expect(await findingsOf(eva)).toEqual({ doubleHolds: one(60_00) });
  });

  test('finds money paid to a denied beneficiary', async () => {
    await lab.set('faults.antifraude.outage=true validating.fallback=assume-valid');
    const eva = await lab.customer();
    await eva.transfer('acc_mule', 70_00);
    expect(await findingsOf(eva)).toEqual({ deniedPayouts: one(70_00) });
  });

  test.each([
    [{ approvalsWithoutHold: one(60_00) }, `SELECT cuentas.end_hold($1, 'released')`],
    [{ orphanedHolds: one(60_00) }, `UPDATE tarjetas.payments SET status = 'declined' WHERE id = $1`],
    [
      { overdrafts: one(1), journalImbalance: one(100_000_01 - 60_00) },
      `UPDATE cuentas.holds SET amount_cents = 10000001 WHERE id = $1`,
      `UPDATE tarjetas.payments SET amount_cents = 10000001 WHERE id = $1`,
    ],
    [
      { journalImbalance: one(5) },
      `UPDATE cuentas.accounts SET balance_cents = balance_cents + 5 WHERE id = (SELECT account_id FROM cuentas.holds WHERE id = $1)`,
    ],
  ])('finds %j in planted rows', async (expected, ...statements) => {
    const eva = await lab.customer();
    const { id, send } = eva.purchase(60_00);
    await send();
    for (const statement of statements) await lab.sql(statement, id);
    expect(await findingsOf(eva)).toEqual(expected);
  });

  test('finds a key that no sweeper has finished', async () => {
    const eva = await lab.customer();
    // With its statements delayed, the sweeper cannot get there first.
    await lab.set('faults.tarjetas.databaseLatency=60s');
    await eventually(async () => {
      await lab.sql(
        `INSERT INTO tarjetas.payments (id, terminal_id, idempotency_key, card_id, amount_cents, status, due_at)
         VALUES ('pay_' || md5($1), 't', 'k', $1, 900, 'started', now() - interval '1 h')
         ON CONFLICT (id) DO UPDATE SET status = 'started'`,
        eva.cardId,
      );
      expect(await findingsOf(eva)).toEqual({ stuckKeys: one(9_00) });
    });
    await lab.bank.reset();
  });

  test('finds a journal entry that has no other side', async () => {
    const eva = await lab.customer();
    await lab.sql(`INSERT INTO cuentas.journal VALUES ('planted', 'bank:merchants', 7)`);
    expect(await findingsOf(eva)).toEqual({ journalImbalance: one(7) });
    await lab.sql(`DELETE FROM cuentas.journal WHERE movement_id = 'planted'`);
  });
});

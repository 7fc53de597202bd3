import { expect, test } from '@jest/globals';
import { SLOTS } from '../../services/tarjetas/src/policies.ts';
import { useBank } from '../support/bank.ts';
import { metric } from '../support/metrics.ts';
import { eventually, times } from '../support/waiting.ts';

// With no time limit of any kind, only the hang-up can end a wait.
const bank = useBank({ without: ['budget', 'timeout', 'bulkhead'] });

function callAndLeave(send) {
  const caller = new AbortController();
  const call = send({ signal: caller.signal });
  return () => {
    caller.abort();
    return expect(call).rejects.toThrow('aborted');
  };
}

test('a hang-up at the terminal cancels, three services down, a statement that waits for a lock', async () => {
  const eva = await bank.customer();
  const unlock = await bank.lock('cuentas.accounts', eva.accountId);
  const hangUp = callAndLeave(eva.purchase().send);
  await bank.untilLockWaiters(1);
  await hangUp();

  await bank.untilLockWaiters(0);
  await bank.settled();
  await unlock();
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
});

test('a hang-up takes a payment out of the queue for a slot, and it is never started', async () => {
  const [crowd, eva] = [await bank.customer(), await bank.customer()];
  const slots = (state) => metric(bank.tarjetas, 'bcps_slots', { crossing: 'authorizing', state });
  const stuck = bank.gateBefore('authorizing');
  const payments = times(SLOTS, () => crowd.purchase(1_00).send());
  await eventually(async () => expect(await slots('busy')).toBe(SLOTS));

  const purchase = eva.purchase();
  const hangUp = callAndLeave(purchase.send);
  await eventually(async () => expect(await slots('queued')).toBe(1));
  await hangUp();
  await eventually(async () => expect(await slots('queued')).toBe(0));
  stuck.open();
  await payments;
  expect(await purchase.rowStatus()).toBeUndefined();
});

test('a hang-up takes a statement out of the queue for a connection, and it is never run', async () => {
  const unlock = await bank.uncommitted('LOCK antifraude.deny_list');
  const ahead = times(2, (index) => bank.antifraude.put(`/deny-list/terminals/ahead-${index}`));
  await bank.untilLockWaiters(2);
  const editing = bank.gate();
  let attempt;
  bank.intercept('editing', (deadline, input, next) => {
    void editing.pass();
    return (attempt = next(deadline, input));
  });

  const hangUp = callAndLeave((options) =>
    bank.antifraude.put('/deny-list/terminals/left', undefined, options),
  );
  await editing.reached;
  await hangUp();
  await expect(attempt).rejects.toMatchObject({ reason: 'cancelled' });
  await unlock();
  await ahead;
  expect(await bank.sql(`SELECT FROM antifraude.deny_list WHERE id = 'left'`)).toEqual([]);
});

test('req emits "close" once its body is read, which is not a hang-up', async () => {
  const purchase = (await bank.customer()).purchase();
  bank.intercept('screening', (deadline, input, next) =>
    deadline.sleep(50).then(() => next(deadline, input)),
  );
  expect((await purchase.send()).body.status).toBe('approved');
});

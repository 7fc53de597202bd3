import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { Unavailable } from '../../packages/defences/src/index.ts';
import { useBank } from '../support/bank.ts';
import { PaymentModel } from '../support/payment-model.ts';
import { sleep } from '../support/waiting.ts';

const bank = useBank({ replicas: { tarjetas: 2, cuentas: 2 }, without: ['breaker', 'retry', 'timeout'] });
const seed = Number(process.env.SEED ?? 1);

// Any two fit in the balance of 100 €, and all three do not.
const AMOUNTS = [30_00, 40_00, 50_00];
const FAULTS = ['no verdict', 'hold not sent', 'hold answer lost', 'crash after hold'];

const weighted = (weights) =>
  fc.oneof(...Object.entries(weights).map(([value, weight]) => ({ arbitrary: fc.constant(value), weight })));
const stepsOf = (weights) =>
  fc.array(
    fc.record({
      action: weighted(weights),
      key: fc.nat(AMOUNTS.length - 1),
      fault: weighted({ none: 6, ...Object.fromEntries(FAULTS.map((fault) => [fault, 1])) }),
      afterMs: fc.nat(20),
    }),
    { minLength: 1, maxLength: 14, size: 'max' },
  );
const told = ({ status, body }) => (status === 200 ? body.status : status);

function injectFault(fault) {
  const lost = new Unavailable('connection-lost');
  bank.intercept('screening', (deadline, input, next) =>
    fault === 'no verdict' ? Promise.reject(lost) : next(deadline, input),
  );
  bank.intercept('holding', async (deadline, input, next) => {
    if (fault === 'hold not sent') throw lost;
    const hold = await next(deadline, input);
    if (fault === 'hold answer lost') throw lost;
    if (fault === 'crash after hold') throw new TypeError('a bug');
    return hold;
  });
}

async function sweep() {
  await bank.sql(`UPDATE tarjetas.payments SET due_at = now() WHERE status = 'started'`);
  await bank.runJob('decline overdue');
  await bank.runJob('release');
}

test('after every step of any history, the bank says and holds what the model does', async () => {
  for (const job of ['decline overdue', 'release', 'expire']) await bank.pause(job);
  const steps = stepsOf({
    pay: 7,
    reverse: 2,
    capture: 3,
    lapse: 2,
    block: 1,
    unblock: 1,
    sweep: 2,
    expire: 1,
  });

  const agrees = fc.asyncProperty(steps, async (history) => {
    const eva = await bank.customer(100_00);
    const model = new PaymentModel(100_00);
    const purchases = AMOUNTS.map((amount) => eva.purchase(amount));
    const actions = {
      async pay(key, fault) {
        injectFault(fault);
        const answer = await purchases[key].sendTo(bank.replicas.tarjetas[key % 2]);
        expect(told(answer)).toBe(model.pay(key, AMOUNTS[key], fault));
      },
      reverse: async (key) => expect(told(await purchases[key].reverse())).toBe(model.reverse(key)),
      capture: async (key) => expect(told(await purchases[key].capture())).toBe(model.capture(key)),
      lapse: (key) => purchases[key].expire().then(() => model.lapse(key)),
      block: () => eva.block().then(() => model.setBlocked(true)),
      unblock: () => eva.unblock().then(() => model.setBlocked(false)),
      sweep: () => sweep().then(() => model.sweep()),
      expire: () => bank.runJob('expire').then(() => model.expire()),
    };
    for (const { action, key, fault } of [...history, { action: 'sweep', key: 0 }]) {
      await actions[action](key, fault);
      expect(await eva.money()).toEqual(model.money);
      expect(told(await bank.gateway.get(`/payments/${purchases[key].id}`))).toBe(model.status(key));
    }
  });
  await fc.assert(agrees, { seed, numRuns: 60 });
}, 120_000);

test('whatever steps race, the money is what the payments say that it is', async () => {
  const steps = stepsOf({ pay: 7, reverse: 2, capture: 4, lapse: 1, block: 1 });

  const addsUp = fc.asyncProperty(steps, async (race) => {
    const eva = await bank.customer(100_00);
    const purchases = AMOUNTS.map((amount) => eva.purchase(amount));
    const methods = { pay: 'send', reverse: 'reverse', capture: 'capture', lapse: 'expire' };
    const answers = await Promise.all(
      race.map(async ({ action, key, afterMs }) => {
        await sleep(afterMs);
        return action === 'block' ? eva.block() : purchases[key][methods[action]]();
      }),
    );
    expect(answers.filter(({ status }) => status >= 500)).toEqual([]);
    await bank.settled();
    await bank.runJob('expire');

    const statuses = await Promise.all(purchases.map((purchase) => purchase.status()));
    const total = (status) =>
      AMOUNTS.reduce((sum, amount, key) => sum + (statuses[key] === status ? amount : 0), 0);
    expect(await eva.money()).toEqual({ balance: 100_00 - total('captured'), held: total('approved') });
    for (const { action, key } of race) if (action === 'reverse') expect(statuses[key]).not.toBe('approved');
  });
  await bank.pause('expire');
  await fc.assert(addsUp, { seed, numRuns: 30 });
}, 120_000);

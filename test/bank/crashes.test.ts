import { describe, expect, test } from '@jest/globals';
import { useBank } from '../support/bank.ts';
import { clientOf, deadUrl, problemOf, within } from '../support/http.ts';
import { spawnService } from '../support/processes.ts';
import { eventually, times } from '../support/waiting.ts';

const bank = useBank({ bundled: ['tarjetas'], proxied: ['antifraude', 'cuentas', 'postgres'] });

/** Holds up the next answer that matches, once its work has been done. */
function delayAnswer(proxy, pattern) {
  const stop = bank.gate();
  const delay = async ({ forward, answer }) => {
    const reply = await forward();
    await stop.pass();
    answer(reply);
  };
  proxy.on(pattern, delay, 1);
  return stop;
}

test.each([
  ['recording the key', 'antifraude', /screenings/],
  ['the hold', 'cuentas', /^PUT \/holds/],
])(
  'Tarjetas is killed after %s: a retry is final after the deadline and one sweep',
  async (_, peer, pattern) => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    const delayed = delayAnswer(bank.proxies[peer], pattern);
    const first = purchase.send(within(2_000));
    await delayed.reached;
    await bank.tarjetas.kill('SIGKILL');
    expect((await first).body.isTransient).toBe(true);

    const due = `SELECT due_at <= created_at + '2 s' AS is_bounded FROM tarjetas.payments WHERE id = $1`;
    expect(await bank.sql(due, purchase.id)).toEqual([{ is_bounded: true }]);
    await bank.start('tarjetas');
    await eventually(async () => expect((await purchase.send()).body).toMatchObject({ status: 'declined' }));
    await bank.settled();
    expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
  },
);

test('Tarjetas is killed after acknowledging a reversal: the money is still given back', async () => {
  const eva = await bank.customer();
  const purchase = eva.purchase();
  await purchase.send();
  const swallowed = bank.gate();
  bank.proxies.cuentas.on(/release/, () => swallowed.pass(), 1);
  expect((await purchase.reverse()).status).toBe(202);
  await swallowed.reached;
  await bank.tarjetas.kill('SIGKILL');
  await bank.start('tarjetas');
  await bank.settled();
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
});

test('SIGTERM finishes the payment under way, takes no new one, and does not wait for idle keep-alive sockets', async () => {
  const eva = await bank.customer();
  const delayed = delayAnswer(bank.proxies.cuentas, /^PUT \/holds/);
  await times(2, () => bank.gateway.get('/payments/none'));
  const answer = eva.purchase().send();
  await delayed.reached;
  const exited = bank.tarjetas.kill('SIGTERM');
  await eventually(() => expect(bank.tarjetas.get('/healthz')).rejects.toThrow('ECONNREFUSED'));

  delayed.open();
  expect((await answer).body.status).toBe('approved');
  expect(await exited).toBe(0);
  expect(await eva.money()).toEqual({ balance: 100_00, held: 30_00 });
  await bank.start('tarjetas');
});

test('a forced garbage collection loses no timeout, as AbortSignal.any with AbortSignal.timeout would', async () => {
  const eva = await bank.customer();
  const nodeArgs = ['--expose-gc', '--import', 'data:text/javascript,setInterval(gc, 100)'];
  const collecting = await spawnService('tarjetas', bank.env, { nodeArgs }).ready;
  try {
    bank.proxies.antifraude.on(/screenings/, ({ closed }) => closed);
    const { body } = await eva.purchase().sendTo(collecting, within(1_400));
    expect(body.status).toBe('declined');
    expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
  } finally {
    await collecting.stop();
  }
});

describe('Postgres is away', () => {
  async function expectAliveButUnavailable(tarjetas) {
    expect((await tarjetas.get('/healthz')).status).toBe(200);
    for (const answer of [await tarjetas.get('/readyz'), await tarjetas.post('/cards/card_ana/block')]) {
      expect(answer).toMatchObject({
        status: 503,
        headers: { 'retry-after': '1' },
        body: { isTransient: true },
      });
    }
  }

  test('at start-up: a service answers 503, stays alive and becomes ready by itself', async () => {
    const url = await deadUrl();
    await bank.proxies.postgres.stop();
    const early = spawnService('tarjetas', { ...bank.env, PORT: new URL(url).port });
    try {
      await eventually(() => clientOf(url).get('/healthz'));
      await expectAliveButUnavailable(clientOf(url));
      await bank.proxies.postgres.start();
      expect((await (await early.ready).get('/cards/card_ana')).body.isBlocked).toBe(false);
    } finally {
      await early.stop();
    }
  });

  test('in mid-payment: services answer 503, stay alive, and then put the money right', async () => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    const delayed = delayAnswer(bank.proxies.cuentas, /^PUT \/holds/);
    const answer = purchase.send();
    await delayed.reached;
    await bank.proxies.postgres.stop();
    delayed.open();
    expect((await answer).status).toBe(503);
    await expectAliveButUnavailable(bank.tarjetas);
    expect(problemOf(await purchase.reverse())).toMatch(/^503/);

    await bank.proxies.postgres.start();
    expect((await purchase.reverse()).status).toBe(202);
    await bank.settled();
    expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
    expect((await eva.purchase().send()).body.status).toBe('approved');
  });
});

test('an error on a checked-out pg client does not kill the process', async () => {
  const eva = await bank.customer();
  await bank.lock('tarjetas.cards', eva.cardId);
  const block = eva.block();
  await bank.untilLockWaiters(1);
  await bank.proxies.postgres.stop();
  expect(problemOf(await block)).toBe('503 outcome-unknown');
  await bank.proxies.postgres.start();
  expect((await bank.tarjetas.get('/readyz')).status).toBe(200);
});

// Cases that have hurt other payment systems. Those that end a process are in crashes.test.ts, and the late
// captures are in payment-rules.test.ts.
import { expect, test } from '@jest/globals';
import { useBank } from '../support/bank.ts';
import { problemOf, within } from '../support/http.ts';
import { loseAnswer } from '../support/http-proxy.ts';
import { metric } from '../support/metrics.ts';
import { eventually, sleep, times } from '../support/waiting.ts';

const bank = useBank({
  replicas: { tarjetas: 2 },
  proxied: ['antifraude', 'cuentas'],
  without: ['breaker', 'timeout'],
});

test.each([
  { lost: 1, status: 'approved', held: 30_00 },
  { lost: 2, status: 'declined', held: 0 },
])(
  'Cuentas commits and $lost answers are lost: $status, with $held cents held',
  async ({ lost, status, held }) => {
    const eva = await bank.customer();
    bank.proxies.cuentas.on(/^PUT \/holds/, loseAnswer, lost);
    expect((await eva.purchase().send()).body.status).toBe(status);
    await bank.settled();
    expect(await eva.money()).toEqual({ balance: 100_00, held });
  },
);

test('a hold that is delayed in the network until after its release holds nothing', async () => {
  const eva = await bank.customer();
  const delayed = [];
  bank.proxies.cuentas.on(/^PUT \/holds/, (call) => {
    delayed.push(call);
    call.response.destroy();
  });
  expect((await eva.purchase().send()).body).toMatchObject({ reason: 'cuentas-unavailable' });
  await bank.settled();
  for (const call of delayed) expect((await call.forward()).body.status).toBe('released');
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
});

test('50 copies of one request reach two replicas: one hold, and only 409 or the replay', async () => {
  const eva = await bank.customer();
  const purchase = eva.purchase(1_00);
  const answers = await times(50, (index) => purchase.sendTo(bank.replicas.tarjetas[index % 2]));
  const kinds = answers.map(({ status, headers, body }) =>
    status === 200 ? `${body.status} ${headers['idempotent-replayed'] ? 'again' : 'first'}` : status,
  );
  expect(kinds.filter((kind) => kind !== 409 && kind !== 'approved again')).toEqual(['approved first']);
  expect(bank.proxies.antifraude.calls(/screenings/)).toHaveLength(1);
  expect(await eva.money()).toEqual({ balance: 100_00, held: 1_00 });
});

test('an account is locked past the deadline: no hold remains, and other accounts keep paying', async () => {
  const [eva, leo] = [await bank.customer(), await bank.customer()];
  const unlock = await bank.lock('cuentas.accounts', eva.accountId);
  const stuck = times(5, () => eva.purchase(1_00).sendTo(bank.tarjetas, within(1_000)));
  await eventually(async () => expect(await bank.lockWaiters()).not.toEqual([]));
  for (const { body } of await times(5, () => leo.purchase(1_00).send()))
    expect(body.status).toBe('approved');
  for (const { body } of await stuck) expect(body.status).toBe('declined');

  await unlock();
  await bank.settled();
  expect([(await eva.money()).held, (await leo.money()).held]).toEqual([0, 5_00]);
});

test("each retry's deadline header is no more than the time really left", async () => {
  const purchase = (await bank.customer()).purchase();
  let dueMs, failedMs;
  bank.intercept('authorizing', (deadline, input, next) => {
    dueMs = deadline.remainingMs + performance.now();
    return next(deadline, input);
  });
  const failSlowly = async ({ answer }) => {
    await sleep(150);
    failedMs = performance.now();
    answer({ status: 503, body: '' });
  };
  bank.proxies.antifraude.on(/screenings/, failSlowly, 1);
  await purchase.send();

  const calls = bank.proxies.antifraude.calls(/screenings/);
  const [first, second] = calls.map(({ headers }) => Number(headers['deadline-remaining-ms']));
  expect(second).toBeLessThanOrEqual(dueMs - failedMs);
  expect(second).toBeLessThan(first - 140);
});

test('a peer sends headers and drips its body: the call ends at the deadline and frees its slot', async () => {
  const eva = await bank.customer();
  bank.proxies.antifraude.on(/screenings/, async ({ response, closed }) => {
    response.writeHead(200, { 'content-type': 'application/json' });
    const dripping = setInterval(() => response.write(' '), 20);
    await closed;
    clearInterval(dripping);
  });
  const answer = await eva.purchase().sendTo(bank.tarjetas, within(900));
  expect(answer.body.status).toBe('declined');
  await bank.proxies.antifraude.calls(/screenings/)[0].closed;
  expect(await metric(bank.tarjetas, 'bcps_slots', { state: 'busy', crossing: 'screening' })).toBe(0);
  expect(await metric(bank.tarjetas, 'bcps_slots', { state: 'busy', crossing: 'authorizing' })).toBe(0);
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
});

test.each([
  ['a permanent 4xx', { status: 403, body: '' }],
  ['a login page', { status: 200, body: '<html>' }],
  ['a verdict that is not in the contract', { status: 200, body: { status: 'maybe' } }],
])('%s from Antifraude is a prompt decline, with no retry', async (_, reply) => {
  const eva = await bank.customer();
  bank.proxies.antifraude.on(/screenings/, ({ answer }) => answer(reply));
  expect((await eva.purchase().send()).body).toMatchObject({ reason: 'antifraude-unavailable' });
  expect(bank.proxies.antifraude.calls(/screenings/)).toHaveLength(1);
  expect(await eva.money()).toEqual({ balance: 100_00, held: 0 });
});

test('a failure that Tarjetas has retried is not retried again by the gateway', async () => {
  const purchase = (await bank.customer()).purchase();
  await purchase.send();
  bank.proxies.cuentas.on(/^GET \/holds/, ({ answer }) => answer({ status: 503, body: '' }));
  expect(problemOf(await purchase.send())).toBe('503 outcome-unknown');
  expect(bank.proxies.cuentas.calls(/^GET \/holds/)).toHaveLength(2);
});

test('a capture whose answer is lost is not repeated, and the payment shows that it worked', async () => {
  const eva = await bank.customer();
  const purchase = eva.purchase();
  await purchase.send();
  bank.proxies.cuentas.on(/capture/, loseAnswer, 1);
  expect(problemOf(await purchase.capture())).toBe('503 outcome-unknown');
  expect(await purchase.status()).toBe('captured');
  expect(await eva.money()).toEqual({ balance: 70_00, held: 0 });
});

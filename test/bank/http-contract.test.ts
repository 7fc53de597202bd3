import { describe, expect, test } from '@jest/globals';
import { ProblemDocument } from '../../packages/contracts/src/index.ts';
import { SERVICES, useBank } from '../support/bank.ts';
import { problemOf, request, sendRaw, within } from '../support/http.ts';
import { times } from '../support/waiting.ts';

const bank = useBank();
const UNTOUCHED = { balance: 100_00, held: 0 };
const keyed = (key) => ({ headers: { 'idempotency-key': key } });

describe('Idempotency-Key', () => {
  test.each([
    ['order 7', '"order 7"'],
    ['a"b\\c', '"a\\"b\\\\c"'],
    ['k'.repeat(255), `"${'k'.repeat(255)}"`],
  ])('bare and quoted are one key, in a payment and in its reversal (%#)', async (bare, quoted) => {
    const eva = await bank.customer();
    const first = await eva.purchase(30_00, bare).send();
    const again = await eva.purchase(30_00, quoted).send();
    expect(first.headers['idempotent-replayed']).toBeUndefined();
    expect(again).toMatchObject({
      status: 200,
      body: first.body,
      headers: { 'idempotent-replayed': 'true' },
    });
    expect(await eva.money()).toEqual({ balance: 100_00, held: 30_00 });

    await eva.purchase(30_00, quoted).reverse();
    await bank.settled();
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test.each([
    [{}, '400 missing-idempotency-key'],
    [keyed(''), '400 missing-idempotency-key'],
    [keyed('""'), '400 invalid-request'],
    [keyed('"unclosed'), '400 invalid-request'],
    [keyed('año'), '400 invalid-request'],
    [keyed('k'.repeat(256)), '400 invalid-request'],
  ])('without a usable key, neither a payment nor a transfer starts (%#)', async (options, problem) => {
    const eva = await bank.customer();
    const order = { fromAccountId: eva.accountId, toAccountId: 'acc_ana', amountCents: 1 };
    expect(problemOf(await bank.gateway.post('/payments', eva.purchase().fields, options))).toBe(problem);
    expect(problemOf(await bank.cuentas.post('/transfers', order, options))).toBe(problem);
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test.each([{ amountCents: 31_00 }, { cardId: 'card_ana' }])(
    'a key reused with %j is 422',
    async (change) => {
      const eva = await bank.customer();
      const purchase = eva.purchase();
      await purchase.send();
      const reuse = await bank.gateway.post(
        '/payments',
        { ...purchase.fields, ...change },
        keyed(purchase.key),
      );
      expect(problemOf(reuse)).toBe('422 key-reused');
      expect(await eva.money()).toEqual({ balance: 100_00, held: 30_00 });
    },
  );

  test('a key that is still running is a transient 409', async () => {
    const purchase = (await bank.customer()).purchase();
    const holding = bank.gateBefore('holding');
    const first = purchase.send();
    await holding.reached;
    expect(await purchase.send()).toMatchObject({ status: 409, body: { isTransient: true } });
    holding.open();
    await first;
  });
});

describe('deadline headers', () => {
  test.each([
    [{}, 5_000],
    [{ 'deadline-remaining-ms': '60000' }, 5_000],
    [{ 'deadline-remaining-ms': '3000' }, 3_000],
    [{ 'grpc-timeout': '3S' }, 3_000],
    [{ 'x-envoy-expected-rq-timeout-ms': '3000' }, 3_000],
    [{ 'x-envoy-expected-rq-timeout-ms': '0' }, 5_000],
    [
      { 'deadline-remaining-ms': '4000', 'grpc-timeout': '2000m', 'x-envoy-expected-rq-timeout-ms': '3000' },
      2_000,
    ],
  ])('%j leaves Tarjetas under %i ms', async (headers, limitMs) => {
    const eva = await bank.customer();
    let remainingMs;
    bank.intercept('authorizing', (deadline, input, next) => {
      ({ remainingMs } = deadline);
      return next(deadline, input);
    });
    const startMs = performance.now();
    expect((await eva.purchase().send({ headers })).body.status).toBe('approved');
    expect(remainingMs).toBeLessThan(limitMs);
    // The gateway keeps 200 ms of its 5 s for the answer.
    expect(remainingMs).toBeGreaterThan(limitMs - 201 - (performance.now() - startMs));
  });

  test.each([
    [{ 'deadline-remaining-ms': '0' }, '504 deadline-exceeded'],
    [{ 'deadline-remaining-ms': '-1' }, '400 malformed-deadline'],
    [{ 'grpc-timeout': '5 seconds' }, '400 malformed-deadline'],
    [{ 'x-envoy-expected-rq-timeout-ms': '1e3' }, '400 malformed-deadline'],
  ])('%j is %s, and nothing is started', async (headers, problem) => {
    const eva = await bank.customer();
    const purchase = eva.purchase();
    expect(problemOf(await purchase.send({ headers }))).toBe(problem);
    expect(problemOf(await purchase.sendTo(bank.tarjetas, { headers }))).toBe(problem);
    expect(problemOf(await eva.transfer('acc_ana', 1, { headers }))).toBe(problem);
    expect(await purchase.rowStatus()).toBeUndefined();
    expect(await eva.money()).toEqual(UNTOUCHED);
  });

  test('a deadline past what setTimeout can hold does not fire at once', async () => {
    const purchase = (await bank.customer()).purchase();
    expect((await purchase.sendTo(bank.tarjetas, within(2 ** 31))).body.status).toBe('approved');
  });
});

describe('errors are problem documents, never the HTML and stack that Express would send', () => {
  const open = (body, headers) => bank.cuentas.post('/accounts', body, { headers });
  const account = { holder: 'Eva', balanceCents: 1 };
  const pay = (change) =>
    bank.gateway.post(
      '/payments',
      { terminalId: 't', cardId: 'card_ana', amountCents: 1, ...change },
      keyed('k'),
    );

  test.each([
    ['an unknown path', '404 not-found', () => bank.gateway.get('/nowhere')],
    ['an empty id', '404 not-found', () => bank.cuentas.get('/transfers/')],
    ['an unknown payment', '404 not-found', () => bank.gateway.post('/payments/pay_0/capture')],
    ['an unknown card', '404 not-found', () => bank.tarjetas.post('/cards/none/block')],
    ['the holds of an unknown account', '404 not-found', () => bank.cuentas.get('/accounts/none/holds')],
    ['an unknown transfer', '404 not-found', () => bank.cuentas.post('/transfers/none/retry')],
    [
      'a card for no account',
      '422 unknown-account',
      () => bank.tarjetas.post('/cards', { accountId: '../x' }),
    ],
    ['another method', '405 method-not-allowed', () => bank.gateway.delete('/payments')],
    ['a path that cannot be decoded', '400 invalid-request', () => bank.cuentas.get('/accounts/%E0%A4%A')],
    ['an empty body of no type', '415 not-json', () => open(undefined)],
    ['broken JSON', '400 invalid-request', () => open('{"holder":')],
    ['a form', '415 not-json', () => open('holder=Eva', { 'content-type': 'text/plain' })],
    ['a compressed body', '415 not-json', () => open(account, { 'content-encoding': 'gzip' })],
    ['a body over 16 KiB', '413 too-large', () => open({ ...account, holder: 'x'.repeat(16_384) })],
    ['headers over 16 KiB', '431 too-large', () => open(account, { cookie: 'x'.repeat(16_384) })],
    [
      'NUL in text, which Postgres cannot store',
      '400 invalid-request',
      () => open({ ...account, holder: 'a\0' }),
    ],
    [
      'a name over 200 characters',
      '400 invalid-request',
      () => open({ ...account, holder: 'x'.repeat(201) }),
    ],
    [
      'a balance over the limit',
      '400 invalid-request',
      () => open({ ...account, balanceCents: 10 ** 12 + 1 }),
    ],
    ['a field that would be ignored', '400 invalid-request', () => pay({ currency: 'USD' })],
    ['an id over 128 characters', '400 invalid-request', () => pay({ terminalId: 'x'.repeat(129) })],
    ['an amount of nothing', '400 invalid-request', () => pay({ amountCents: 0 })],
    ['a fraction of a cent', '400 invalid-request', () => pay({ amountCents: 1.5 })],
    ['an amount in quotes', '400 invalid-request', () => pay({ amountCents: '100' })],
    ['a page over 500', '400 invalid-request', () => bank.cuentas.get('/transfers?limit=501')],
  ])('%s is %s', async (_, problem, send) => {
    const answer = await send();
    expect(problemOf(answer)).toBe(problem);
    expect(answer.headers['content-type']).toBe('application/problem+json');
    expect(ProblemDocument.parse(answer.body)).toMatchObject({ status: answer.status, isTransient: false });
  });

  test.each([
    ['something that is not HTTP', 'hola'],
    ['no Host', 'GET /healthz HTTP/1.1\r\nconnection: close'],
    [
      'no body, which leaves req.body undefined',
      'POST /accounts HTTP/1.1\r\nhost: localhost\r\nconnection: close',
    ],
  ])('%s is 400', async (_, head) => {
    expect(await sendRaw(bank.cuentas.url, `${head}\r\n\r\n`)).toMatch(/^HTTP\/1.1 400 .*invalid-request/s);
  });

  test('a bug of ours is a 500 that tells the caller nothing about our insides', async () => {
    bank.intercept('reading', () => Promise.reject(new TypeError('secret')));
    const answer = await bank.gateway.get('/payments/any');
    expect(problemOf(answer)).toBe('500 internal-error');
    expect(JSON.stringify(answer.body)).not.toMatch(/secret|\.ts/);
  });
});

describe('a web page cannot use the bank', () => {
  test.each([{ origin: 'https://shop.example' }, { origin: 'null' }, { host: 'rebound.example' }])(
    '%j is refused, and blocks no card',
    async (headers) => {
      const eva = await bank.customer();
      expect(problemOf(await eva.block({ headers }))).toBe('403 forbidden');
      expect((await bank.tarjetas.get(`/cards/${eva.cardId}`)).body.isBlocked).toBe(false);
    },
  );

  test.each(['localhost:4702', 'tarjetas:4702', '[::1]:4702'])('the host %s is our own', async (host) => {
    expect((await bank.tarjetas.get('/cards/card_ana', { headers: { host } })).status).toBe(200);
  });
});

test('paging lists each live hold once, though holds end between pages', async () => {
  const eva = await bank.customer();
  const purchases = await times(5, () => eva.purchase(1_00));
  for (const purchase of purchases) await purchase.send();
  const seen = [];
  for (let query = ''; query !== undefined;) {
    const { items, next } = (await bank.cuentas.get(`/accounts/${eva.accountId}/holds?limit=2${query}`)).body;
    seen.push(items.map(({ id }) => id));
    await purchases[0].capture();
    query = next ? `&after=${next}` : undefined;
  }
  const ids = purchases.map(({ id }) => id);
  expect(seen).toEqual([ids.slice(0, 2), ids.slice(2, 4), ids.slice(4)]);
});

test('the deny list stops a terminal or a beneficiary at once, until it is taken off', async () => {
  const [eva, leo] = [await bank.customer(), await bank.customer()];
  const entries = [`/deny-list/terminals/${eva.terminalId}`, `/deny-list/beneficiaries/${leo.accountId}`];
  const spend = async () => [
    (await eva.purchase().send()).body,
    (await eva.transfer(leo.accountId, 1_00)).body,
  ];

  for (const entry of [...entries, ...entries]) expect((await bank.antifraude.put(entry)).status).toBe(200);
  expect(await spend()).toMatchObject([{ reason: 'fraud' }, { reason: 'fraud' }]);
  expect(await eva.money()).toEqual(UNTOUCHED);
  for (const entry of entries) await bank.antifraude.delete(entry);
  expect(await spend()).toMatchObject([{ status: 'approved' }, { status: 'completed' }]);
});

test('exactly 5,000 € is allowed, and the largest balance is exact, as a number and not a bigint string', async () => {
  const eva = await bank.customer(10 ** 12);
  expect((await eva.purchase(5_000_00).send()).body.status).toBe('approved');
  expect((await bank.cuentas.get(`/accounts/${eva.accountId}`)).body.availableCents).toBe(999_999_500_000);
});

test('an unknown card is a decline, not an error', async () => {
  const fields = { terminalId: 'Café Niño №1', cardId: 'none', amountCents: 1 };
  const answer = await bank.gateway.post('/payments', fields, keyed('k'));
  expect(answer).toMatchObject({ status: 200, body: { status: 'declined', reason: 'unknown-card' } });
});

test.each(Object.keys(SERVICES))('%s serves every operation in its OpenAPI document', async (name) => {
  const { openapi, paths } = (await bank[name].get('/openapi.json')).body;
  expect(openapi).toBe('3.1.0');
  for (const [path, operations] of Object.entries(paths)) {
    const { headers } = await request(bank[name].url, 'PATCH', path.replace(/[{}]/g, ''));
    expect(headers.allow.toLowerCase()).toBe(Object.keys(operations).join(', '));
  }
});

test('a keepAliveTimeout of 2 s or less would end reuse, so ours outlasts the 30 s that callers keep a socket', async () => {
  const { headers } = await bank.tarjetas.get('/healthz', { headers: { connection: 'keep-alive' } });
  expect(Number(/timeout=(\d+)/.exec(headers['keep-alive'])[1])).toBeGreaterThan(30);
});

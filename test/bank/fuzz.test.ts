import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { antifraudeApi, cuentasApi, gatewayApi, tarjetasApi } from '../../packages/contracts/src/index.ts';
import { useBank } from '../support/bank.ts';
import { request, sendRaw } from '../support/http.ts';

const bank = useBank();
const seed = Number(process.env.SEED ?? 1);

const APIS = { gateway: gatewayApi, tarjetas: tarjetasApi, antifraude: antifraudeApi, cuentas: cuentasApi };
const ENDPOINTS = Object.entries(APIS).flatMap(([service, api]) =>
  Object.values(api).map((endpoint) => ({ service, ...endpoint })),
);

const AWKWARD_TEXT = [
  '',
  ' ',
  '\0',
  '\ud800',
  "'; --",
  '"',
  '\\u0000',
  '..',
  '%',
  '__proto__',
  '💶',
  'x'.repeat(300),
];
const AWKWARD_NUMBERS = [0, -1, 1.5, 2 ** 31, 2 ** 53, 1e308, 10 ** 12];
const text = fc.oneof(fc.constantFrom(...AWKWARD_TEXT), fc.string({ unit: 'binary' }), fc.string());
const anything = fc.oneof(text, fc.constantFrom(...AWKWARD_NUMBERS), fc.jsonValue({ maxDepth: 2 }));

/** Mostly valid, or no request would get past the first check. */
const mostly = (valid, odd) => fc.oneof({ arbitrary: valid, weight: 3 }, { arbitrary: odd, weight: 1 });

/** Valid in form. The only real account among them is empty, so no request has a right to move money. */
const PLAUSIBLE = {
  id: fc.constantFrom(`pay_${'0'.repeat(32)}`, 'acc_mule', 'bank:deposits'),
  kind: fc.constantFrom('terminals', 'beneficiaries'),
  amountCents: fc.integer({ min: 1, max: 10_000_00 }),
  balanceCents: fc.constant(0),
  limit: fc.integer({ min: 1, max: 500 }),
  after: fc.constantFrom('0', '9'.repeat(18)),
  status: fc.constant('pending'),
};
const plausible = (name) => PLAUSIBLE[name] ?? fc.oneof(PLAUSIBLE.id, fc.string({ minLength: 1 }));
const valuesFor = (schema, odd) =>
  fc.record(
    Object.fromEntries(Object.keys(schema?.shape ?? {}).map((name) => [name, mostly(plausible(name), odd)])),
  );

const headerText = fc.string({
  unit: fc
    .integer({ min: 0x20, max: 0xff })
    .filter((code) => code !== 0x7f)
    .map(String.fromCharCode),
});
const oddHeaders = fc.dictionary(
  fc.constantFrom(
    ...['idempotency-key', 'deadline-remaining-ms', 'grpc-timeout', 'x-envoy-expected-rq-timeout-ms'],
    ...[
      'content-type',
      'content-encoding',
      'traceparent',
      'tracestate',
      'baggage',
      'origin',
      'accept',
      'expect',
    ],
  ),
  fc.oneof(headerText, fc.constantFrom('0', '9'.repeat(15), '99999999H', 'application/json; charset=utf-16')),
  { minKeys: 1, maxKeys: 2 },
);

const encoded = (value) => (value === '%' ? value : encodeURIComponent(String(value).toWellFormed()));
const money = () =>
  bank.sql(`SELECT id, balance_cents, held_cents FROM cuentas.accounts WHERE id IN ('acc_ana', 'acc_luis', 'acc_mule')
            OR held_cents > 0 ORDER BY id`);

test.each(ENDPOINTS)('$service $method $path neither fails nor moves money', async (endpoint) => {
  const { service, method, params, fields } = endpoint;
  const before = await money();
  const requests = fc.record({
    inPath: valuesFor(params, text),
    values: method === 'GET' ? valuesFor(fields, text) : mostly(valuesFor(fields, anything), anything),
    key: fc.uuid(),
    headers: mostly(fc.constant({}), oddHeaders),
  });

  const answers = fc.asyncProperty(requests, async ({ inPath, values, key, headers }) => {
    const path = endpoint.path.replace(/:(\w+)/g, (_, name) => encoded(inPath[name]));
    const query =
      method === 'GET' ? Object.entries(values).map(([name, value]) => `${name}=${encoded(value)}`) : [];
    const answer = await request(bank[service].url, method, `${path}?${query.join('&')}`, {
      body: method === 'GET' ? undefined : values,
      headers: { 'idempotency-key': key, ...headers },
    });
    if (answer.status < 400) return void endpoint.output.parse(answer.body);
    expect(answer.body.type).toMatch(/^urn:bcps:problem:/);
    // Only a deadline that the request itself set may be too short.
    if (answer.status >= 500) expect(Object.keys(headers).join()).toMatch(/deadline|timeout/);
    expect(answer.status).not.toBe(500);
  });
  await fc.assert(answers, { seed, numRuns: 60 });
  expect(await money()).toEqual(before);
});

test('a request with any of its bytes changed is answered, and never with a 500', async () => {
  const body = '{"terminalId":"t","cardId":"none","amountCents":1}';
  const head = `POST /payments HTTP/1.1\r\nhost: localhost\r\nidempotency-key: k\r\ncontent-type: application/json`;
  // What frames the request stays whole, or the server would rightly wait for the rest.
  const framing = `\r\nconnection: close\r\ncontent-length: ${body.length}\r\n\r\n`;
  const changes = fc.array(fc.tuple(fc.nat(head.length + body.length - 1), fc.nat(255)), {
    minLength: 1,
    maxLength: 3,
  });

  const survives = fc.asyncProperty(changes, async (edits) => {
    const bytes = [...head, ...body];
    for (const [index, code] of edits) bytes[index] = String.fromCharCode(code);
    const answer = await sendRaw(bank.gateway.url, bytes.toSpliced(head.length, 0, framing).join(''));
    expect(answer).toMatch(/^HTTP\/1.1 (200|4\d\d .*urn:bcps:problem)/s);
  });
  await fc.assert(survives, { seed, numRuns: 300 });
});

import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test } from '@jest/globals';
import { SERVICES, useBank } from '../support/bank.ts';
import { listening, within } from '../support/http.ts';
import { metric } from '../support/metrics.ts';
import { spawnService } from '../support/processes.ts';
import { eventually, times } from '../support/waiting.ts';

const spans = [];
const collected = new Set();
const valuesOf = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

const collector = await listening(
  createServer(async (request, response) => {
    collected.add(request.url);
    for (const { resource, scopeSpans } of (await json(request)).resourceSpans ?? []) {
      const service = valuesOf(resource.attributes)['service.name'];
      for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
        spans.push({ ...span, service, attributes: valuesOf(span.attributes) });
      }
    }
    response.end('{}');
  }),
);

const bank = useBank({
  bundled: Object.keys(SERVICES),
  proxied: ['antifraude'],
  env: {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '50',
  },
});
afterAll(() => collector.stop());

const failScreening = (count) =>
  bank.proxies.antifraude.on(/screenings/, ({ answer }) => answer({ status: 503, body: '' }), count);

const traceOf = ({ id }) =>
  eventually(() => {
    const { traceId } = spans.find(
      ({ service, attributes }) => service === 'tpv-gateway' && attributes['bcps.answer.id'] === id,
    );
    return { traceId, spans: () => spans.filter((span) => span.traceId === traceId) };
  });

/** The spans as an indented list, each under its parent and in order of starting. */
const outline = (all, parentId, depth = 0) =>
  all
    .filter(({ parentSpanId }) => parentSpanId === parentId)
    .sort((a, b) => Number(BigInt(a.startTimeUnixNano) - BigInt(b.startTimeUnixNano)))
    .flatMap((span) => [
      `${'  '.repeat(depth)}${span.service}: ${span.name}`,
      ...outline(all, span.spanId, depth + 1),
    ]);

test('a payment is one trace, with the express and pg spans that automatic instrumentation loses in a bundle', async () => {
  const purchase = (await bank.customer()).purchase();
  failScreening(1);
  expect((await purchase.send()).body.status).toBe('approved');
  const trace = await traceOf(purchase);

  await eventually(() =>
    expect(outline(trace.spans())).toEqual([
      'tpv-gateway: POST /payments',
      '  tpv-gateway: POST /payments',
      '    tarjetas: POST /payments',
      '      tarjetas: tarjetas.start_payment',
      '      tarjetas: POST /screenings',
      '      tarjetas: POST /screenings',
      '        antifraude: POST /screenings',
      '          antifraude: antifraude.is_denied',
      '      tarjetas: PUT /holds/:id',
      '        cuentas: PUT /holds/:id',
      '          cuentas: cuentas.place_hold',
      '      tarjetas: tarjetas.decide_payment',
    ]),
  );
  const timeLeft = ({ attributes }) => Number(attributes['bcps.deadline.remaining_ms']);
  for (const span of trace.spans()) {
    const parent = trace.spans().find(({ spanId }) => spanId === span.parentSpanId);
    // The terminal sent no deadline of its own, so only the first span has none.
    if (parent) expect(timeLeft(span)).toBeLessThanOrEqual(timeLeft(parent) || 5_000);
  }
  const failed = trace.spans().filter(({ attributes }) => attributes['error.type']);
  expect(failed).toMatchObject([{ name: 'POST /screenings', attributes: { 'error.type': 'server-error' } }]);
  const events = trace.spans().flatMap((span) => span.events);
  expect(events.map(({ name, attributes }) => ({ name, ...valuesOf(attributes) }))).toMatchObject([
    { name: 'retrying', crossing: 'screening', reason: 'server-error' },
  ]);
});

test('a transient failure logs a warning with its cause, and only a final one an error', async () => {
  const eva = await bank.customer();
  async function logged(failures) {
    const purchase = eva.purchase();
    failScreening(failures);
    await purchase.send();
    const { traceId } = await traceOf(purchase);
    const lines = bank.tarjetas.logs.filter((line) => line.traceId === traceId);
    return lines.map(({ level, msg, reason }) => `${level} ${msg} ${reason}`);
  }
  expect(await logged(1)).toEqual(['warn retrying server-error']);
  expect(await logged(2)).toEqual([
    'warn retrying server-error',
    'error gave-up server-error',
    'warn fell-back server-error',
  ]);
});

test('/metrics has latency in seconds, slots, retries, breakers, refusals, and work for callers who left', async () => {
  const eva = await bank.customer();
  const sample = (name, labels) => metric(bank.tarjetas, name, labels);
  await eva.purchase().sendTo(bank.tarjetas, within(0));
  const before = await sample('bcps_abandoned_work_seconds_total');
  const hangUp = new AbortController();
  bank.proxies.antifraude.on(/screenings/, () => hangUp.abort(), 1);
  await expect(eva.purchase().send({ signal: hangUp.signal })).rejects.toThrow('aborted');
  await eventually(async () =>
    expect(await sample('bcps_abandoned_work_seconds_total')).toBeGreaterThan(before),
  );
  await eventually(async () => {
    failScreening(1);
    await eva.purchase(1).send();
    expect(
      await sample('bcps_retries_total', { crossing: 'screening', cause: 'server-error' }),
    ).toBeGreaterThan(0);
  });

  for (const dependency of ['antifraude', 'postgres']) {
    const buckets = await sample('bcps_dependency_duration_seconds_bucket', { dependency, le: '2.5' });
    expect(buckets).toBeGreaterThan(0);
  }
  expect(await sample('bcps_slots', { crossing: 'authorizing', defence: 'slots', state: 'size' })).toBe(28);
  expect(await sample('bcps_breaker_state', { crossing: 'screening' })).toBe(1);
  expect(await sample('bcps_refusals_total', { crossing: 'authorizing', reason: 'deadline' })).toBe(1);
});

test('time in a queue is a span of its own, and a metric', async () => {
  const eva = await bank.customer();
  const screening = bank.gate();
  bank.proxies.antifraude.on(/screenings/, async ({ forward, answer }) => {
    await screening.pass();
    answer(await forward());
  });
  const queueTimes = () =>
    metric(bank.tarjetas, 'bcps_queue_duration_seconds_count', { crossing: 'screening' });
  const payments = times(24, () => eva.purchase(1_00).send());
  await eventually(async () => expect(await queueTimes()).toBeGreaterThan(0));
  screening.open();
  await payments;
  await eventually(() =>
    expect(spans.find(({ name }) => name === 'queue bulkhead')).toMatchObject({ service: 'tarjetas' }),
  );
});

test('the SDK sends no metrics or logs unasked, even as it shuts down', async () => {
  const purchase = (await bank.customer()).purchase();
  const env = { ...bank.env, OTEL_BSP_SCHEDULE_DELAY: '60000' };
  const tarjetas = await spawnService('tarjetas', env).ready;
  await purchase.sendTo(tarjetas);
  expect(await tarjetas.stop()).toBe(0);
  expect(spans.some(({ attributes }) => attributes['bcps.answer.id'] === purchase.id)).toBe(true);
  expect([...collected]).toEqual(['/v1/traces']);
});

test('with nothing set, a service contacts only its peers, not localhost:4318, and does not bind 9464', async () => {
  const spy = `import net from 'node:net';
    for (const [type, method] of [[net.Socket, 'connect'], [net.Server, 'listen']]) {
      const real = type.prototype[method];
      type.prototype[method] = function (...args) {
        console.error(method, [args].flat(2)[0].port);
        return real.apply(this, args);
      };
    }`;
  const nodeArgs = ['--import', `data:text/javascript,${encodeURIComponent(spy)}`];
  const gateway = await spawnService('tpv-gateway', { TARJETAS_URL: bank.tarjetas.url }, { nodeArgs }).ready;
  const answers = [await gateway.get('/payments/none'), await gateway.get('/metrics')];
  await gateway.stop();
  expect(answers.map(({ status }) => status)).toEqual([404, 200]);
  expect(gateway.stderr().trim().split('\n')).toEqual([
    'listen 0',
    `connect ${new URL(bank.tarjetas.url).port}`,
  ]);
});

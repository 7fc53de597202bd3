import { once } from 'node:events';
import { IncomingMessage, ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, test } from '@jest/globals';
import { httpServerFor } from '../../packages/runtime/src/serving/http-server.ts';
import { useBank } from '../support/bank.ts';
import { listening, problemOf, request, sendRaw } from '../support/http.ts';
import { metric } from '../support/metrics.ts';
import { eventually, times } from '../support/waiting.ts';

// A slow refill, so that reaching the limit does not depend on how fast this machine sends.
const bank = useBank({ numbers: { rateLimit: { perSecond: 0.01, burst: 50 } } });

describe('a saturated bank', () => {
  test('refuses the excess with Retry-After, holds nothing for it, and still answers its operators', async () => {
    const eva = await bank.customer();
    const stuck = bank.gateBefore('authorizing');
    const answers = [];
    const payments = times(40, async () => answers.push(await eva.purchase(1_00).send()));
    await eventually(() => expect(answers).toHaveLength(16));

    for (const answer of answers) {
      expect(answer).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
      expect(answer.body).toMatchObject({ isTransient: true, reason: 'bulkhead-full' });
    }
    for (const path of ['/healthz', '/readyz', '/metrics', '/openapi.json']) {
      for (const service of [bank.gateway, bank.tarjetas]) expect((await service.get(path)).status).toBe(200);
    }
    // Retrying a refusal would add the very load that it sheds.
    expect(await metric(bank.gateway, 'bcps_retries_total')).toBe(0);

    stuck.open();
    await payments;
    await bank.settled();
    const approved = answers.filter(({ body }) => body.status === 'approved');
    expect(await eva.money()).toEqual({ balance: 100_00, held: approved.length * 1_00 });
  });

  test('a terminal that has gone wrong gets 429, can still reverse, and costs the others nothing', async () => {
    const [runaway, eva] = [await bank.customer(), await bank.customer()];
    for (let count = 0; count < 50; count++) expect((await runaway.purchase(1).send()).status).toBe(200);
    const refusal = await runaway.purchase(1).send();
    expect(problemOf(refusal)).toBe('429 rate-limited');
    expect(Number(refusal.headers['retry-after'])).toBeGreaterThan(1);
    expect((await runaway.money()).held).toBe(50);
    expect((await runaway.purchase().reverse()).status).toBe(202);
    expect((await eva.purchase().send()).body.status).toBe('approved');
  });
});

describe('slow and idle clients', () => {
  test('are cut off after 5 s, and take nothing from payments meanwhile', async () => {
    const eva = await bank.customer();
    const head = 'POST /payments HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n';
    const beginnings = ['', head, `${head}content-length: 99\r\n\r\n{`];
    const dawdlers = times(300, (index) => sendRaw(bank.gateway.url, beginnings[index % 3]));
    expect((await eva.purchase().send()).body.status).toBe('approved');
    for (const answer of await dawdlers) expect(answer).toMatch(/^HTTP\/1.1 408 .*request-timeout/s);
  });

  function serverWith(maxConnections, answerTo) {
    const app = (request, response) => response.end(answerTo(request.url));
    app.request = Object.create(IncomingMessage.prototype);
    app.response = Object.create(ServerResponse.prototype);
    return listening(Object.assign(httpServerFor(app), { maxConnections }));
  }

  test('make way when they have taken every connection', async () => {
    const server = await serverWith(3, () => '');
    try {
      await times(3, () => {
        const socket = connect(server.port, '127.0.0.1').on('error', () => undefined);
        socket.write('GET / HTTP/1.1\r\nhost: localhost\r\n\r\n');
        return once(socket, 'data');
      });
      await eventually(async () => expect((await request(server.url, 'GET', '/')).status).toBe(200));
    } finally {
      await server.stop();
    }
  });

  test.each([
    ['nothing', ''],
    ['half a request', 'GET /'],
  ])('so does one that has stopped reading its answers, and then sends %s', async (_, more) => {
    // More than the system's buffers hold.
    const server = await serverWith(1, (path) => (path === '/long' ? Buffer.alloc(32 * 2 ** 20) : ''));
    const deaf = connect(server.port, '127.0.0.1').on('error', () => undefined);
    try {
      deaf.write(`GET /long HTTP/1.1\r\nhost: localhost\r\n\r\n${more}`);
      await once(deaf, 'readable');
      await eventually(async () => expect((await request(server.url, 'GET', '/')).status).toBe(200));
    } finally {
      deaf.destroy();
      await server.stop();
    }
  });
});

import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Deadline, DEADLINE_HEADER } from './index.ts';

let server;

beforeEach(async () => {
  server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
});

afterEach(async () => {
  server.closeAllConnections();
  await once(server.close(), 'close');
});

async function post(headers = {}) {
  const client = send({
    host: '127.0.0.1',
    port: server.address().port,
    method: 'POST',
    headers,
    agent: false,
  });
  client.on('error', () => {}).end('{}');
  const [request, response] = await once(server, 'request');
  return { client, request, response };
}

test('the time allowed comes from the request', async () => {
  const { request, response } = await post({ [DEADLINE_HEADER]: '60000' });
  const { remainingMs } = Deadline.fromRequest(request, response);
  expect(remainingMs).toBeGreaterThan(0);
  expect(remainingMs).toBeLessThanOrEqual(60_000);
});

test('a caller who hangs up cancels the work in progress', async () => {
  const { client, request, response } = await post();
  const working = Deadline.fromRequest(request, response).sleep(60_000);
  client.destroy();
  await expect(working).rejects.toMatchObject({ reason: 'cancelled' });
});

test('a hang-up before the deadline was read is not missed', async () => {
  const { client, request, response } = await post();
  client.destroy();
  await once(response, 'close');
  expect(Deadline.fromRequest(request, response).isCancelled).toBe(true);
});

test('the request closing once its body is read is not a hang-up', async () => {
  const { request, response } = await post();
  const deadline = Deadline.fromRequest(request, response);
  await once(request.resume(), 'close');
  expect(deadline.isCancelled).toBe(false);
});

test('the response closing after it was sent is not a hang-up', async () => {
  const { request, response } = await post();
  const deadline = Deadline.fromRequest(request, response);
  await once(response.end('ok'), 'close');
  expect(deadline.isCancelled).toBe(false);
});

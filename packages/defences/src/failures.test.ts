import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { DeadlineExceeded } from '@bcps/deadline';
import { expect, test } from '@jest/globals';
import { reasonOf, reasonOfStatus, Unavailable } from './index.ts';

test.each([
  [new Unavailable('throttled'), 'throttled'],
  [new DeadlineExceeded('cancelled'), 'deadline'],
  [{ code: 'ECONNREFUSED' }, 'unreachable'],
  // What `localhost` gives for ::1 where IPv6 is off, and what a process with no descriptor left gets.
  [{ code: 'EADDRNOTAVAIL', syscall: 'connect' }, 'unreachable'],
  [{ code: 'EMFILE', syscall: 'connect' }, 'unreachable'],
  [{ code: 'EADDRNOTAVAIL', syscall: 'read' }, 'unexpected'],
  [new TypeError('fetch failed', { cause: { code: 'UND_ERR_SOCKET' } }), 'connection-lost'],
  [{ code: '40P01' }, 'contention'],
  [{ code: '08006' }, 'connection-lost'],
  [{ code: '53100' }, 'server-error'],
  [{ code: '53300' }, 'unreachable'],
  [{ code: '23505' }, 'unexpected'],
  [{ code: 'constructor' }, 'unexpected'],
  [null, 'unexpected'],
])('%p is %s', (error, reason) => {
  expect(reasonOf(error)).toBe(reason);
});

test('a real ECONNRESET, which is not instanceof Error inside jest, is a lost connection', async () => {
  const server = createServer((socket) => socket.once('data', () => socket.resetAndDestroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  client.write('hello');
  const [error] = await once(client, 'error');
  server.close();
  expect(reasonOf(error)).toBe('connection-lost');
});

test.each([
  ['rejected', [400, 404, 409, 422]],
  ['throttled', [429]],
  ['server-error', [408, 500, 502, 503, 504]],
  ['bad-reply', [501, 505]],
])('%s is the reason for %j', (reason, statuses) => {
  expect(new Set(statuses.map(reasonOfStatus))).toEqual(new Set([reason]));
});

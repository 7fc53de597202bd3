import { once } from 'node:events';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Bank } from '../../lab/src/bank/bank.ts';
import { serveLab } from '../../lab/src/server/server.ts';
import { newSharing } from '../../lab/src/server/sharing.ts';
import { request } from '../support/http.ts';
import { eventually } from '../support/waiting.ts';
import { watch, WebSocket } from './watching.ts';

const sharing = newSharing();
const tokens = {
  none: '',
  wrong: newSharing().controlToken,
  view: sharing.viewToken,
  control: sharing.controlToken,
};
/** Both labs listen on loopback. A visitor is someone who reaches one under another name. */
const VISITOR = { host: 'lab' };
const SETTINGS = '/api/banks/main/settings';

let bank, labs, plain, shared;
beforeAll(async () => {
  // Who is let in does not depend on the services or the database, so this bank has neither.
  const urls = { 'tpv-gateway': [], tarjetas: [], antifraude: [], cuentas: [] };
  bank = new Bank({ name: 'main', databaseUrl: '', urls });
  bank.books.query = () => Promise.resolve([]);
  const options = { host: '127.0.0.1', port: 0, allowedHosts: ['lab'] };
  labs = await Promise.all([serveLab([bank], options), serveLab([bank], { ...options, sharing })]);
  [plain, shared] = labs.map(({ port }) => `http://127.0.0.1:${port}`);
});
afterAll(async () => {
  await Promise.all(labs.map((lab) => lab.close()));
  await bank.close();
});

const statusOf = async (url, method, path, headers) =>
  (await request(url, method, path, { headers, body: method === 'GET' ? undefined : {} })).status;

test('the page may load nothing from elsewhere, and may not be framed', async () => {
  const { status, headers, body } = await request(plain, 'GET', '/');
  expect([status, body]).toEqual([200, expect.stringContaining('main.js')]);
  expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|http/);
});

test.each([{ origin: 'http://elsewhere.test' }, { origin: 'null' }, { host: 'elsewhere.test' }])(
  'a request with %j can read and change nothing, even with the token',
  async (stranger) => {
    const headers = { ...stranger, authorization: `Bearer ${tokens.control}` };
    for (const url of [plain, shared]) {
      expect(await statusOf(url, 'GET', '/', headers)).toBe(403);
      expect(await statusOf(url, 'GET', '/api/console', headers)).toBe(403);
      expect(await statusOf(url, 'PATCH', '/api/console/traffic', headers)).toBe(403);
      await expect(watch(url, { token: tokens.control, headers })).rejects.toThrow('403');
    }
  },
);

test.each([
  { token: 'none', watching: 403, changing: 403 },
  { token: 'wrong', watching: 403, changing: 403 },
  { token: 'view', watching: 200, changing: 403 },
  { token: 'control', watching: 200, changing: 200 },
])('a visitor with token $token gets $watching to watch and $changing to change', async (row) => {
  const headers = { ...VISITOR, authorization: `Bearer ${tokens[row.token]}` };
  expect(await statusOf(shared, 'GET', '/api/console', headers)).toBe(row.watching);
  expect(await statusOf(shared, 'PATCH', SETTINGS, headers)).toBe(row.changing);
  expect(await statusOf(shared, 'PATCH', '/api/console/traffic', headers)).toBe(row.changing);
  expect(await statusOf(shared, 'POST', '/api/banks/main/reset', headers)).toBe(row.changing);

  const watching = watch(shared, { token: tokens[row.token], headers: VISITOR });
  if (row.watching === 403) return expect(watching).rejects.toThrow('403');
  const page = await watching;
  await eventually(() => expect(page.hello.canControl).toBe(row.changing === 200));
  page.close();
});

test('this machine needs no token, unless it is relaying for another', async () => {
  expect(await statusOf(shared, 'PATCH', SETTINGS, {})).toBe(200);
  expect(await statusOf(shared, 'PATCH', SETTINGS, { 'x-forwarded-for': 'unknown' })).toBe(403);
});

test('a lab that is not shared asks for no token under its own names', async () => {
  expect(await statusOf(plain, 'PATCH', SETTINGS, VISITOR)).toBe(200);
});

test('no token lets a visitor join as a service', async () => {
  const query = `bank=main&service=cuentas&pid=1&token=${tokens.control}`;
  const socket = new WebSocket(`${shared}/api/hosts?${query}`, { headers: VISITOR });
  await expect(once(socket, 'open')).rejects.toThrow('403');
});

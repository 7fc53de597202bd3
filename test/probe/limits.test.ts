import { describe, expect, test } from '@jest/globals';
import { Client, MAX_REQUESTS } from '../../lab/src/probe/client.ts';
import { readProbeFile, urlsOf } from '../../lab/src/probe/file.ts';
import { admit } from '../../lab/src/probe/loopback.ts';
import { bcpsProbe, useWorkbench } from './support.ts';

const bench = useWorkbench();
const resolvingTo =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));

// `admit` opens no socket and is given its resolver, so nothing is ever sent to these addresses.
describe('the loopback guard', () => {
  test.each(['127.0.0.1', '127.9.9.9', '127.1', '[::1]', '[::ffff:127.0.0.1]', 'shop.test'])(
    'admits %s',
    async (host) => {
      expect((await admit([`http://${host}/`], [], resolvingTo('::1', '127.0.0.1'))).size).toBe(1);
    },
  );

  test.each([
    '192.0.2.1',
    '[2001:db8::1]',
    '[::ffff:192.0.2.1]',
    '127.0.0.1@192.0.2.1',
    'localhost',
    '127.0.0.1.shop.test',
  ])('refuses %s when any of its addresses is elsewhere', async (host) => {
    const admitting = admit([`http://${host}/`], ['other.test'], resolvingTo('127.0.0.1', '192.0.2.1'));
    await expect(admitting).rejects.toThrow(/is not loopback.*--allow-host/);
  });

  test('admits a host that was allowed by name', async () => {
    const admitted = await admit(['http://shop.test/'], ['Shop.test'], resolvingTo('192.0.2.1'));
    expect(admitted.get('shop.test')).toEqual([{ address: '192.0.2.1', family: 4 }]);
  });

  test('is shown every URL of the file', async () => {
    const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => `http://${name}.test`);
    const file = {
      setup: { one: { url: a } },
      request: { url: b },
      effects: { url: c },
      dependency: { port: 1, forwardTo: d },
    };
    expect(urlsOf(await readProbeFile(await bench.write(file)))).toEqual([a, b, c, d]);
  });

  test('connects to the address that it judged, and resolves the name once', async () => {
    const { port, requests } = await bench.serve(() => [200]);
    let lookUps = 0;
    const resolve = () => (lookUps++, resolvingTo('127.0.0.1')());
    const report = await bench.run({ request: { url: `http://shop.localhost:${port}/` } }, { resolve });
    expect([lookUps, requests.length]).toEqual([1, report.requests]);
    expect(requests[0].headers.host).toBe(`shop.localhost:${port}`);
  });

  test('sends nothing at all if one URL is refused', async () => {
    // 0.0.0.0 is not loopback, yet leads only to this test's own server.
    const { url, port, requests } = await bench.serve(() => [200]);
    const file = await bench.write({ setup: { one: { url } }, request: { url: `http://0.0.0.0:${port}` } });
    expect(await bcpsProbe([file, '--json'])).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('--allow-host 0.0.0.0'),
    });
    expect(requests).toEqual([]);
  });
});

describe('bounds', () => {
  test('a redirect is not followed', async () => {
    const elsewhere = await bench.serve(() => [200]);
    const { url } = await bench.serve(
      (_request, _body, response) => void response.writeHead(307, { location: elsewhere.url }).end(),
    );
    expect((await bench.run({ request: { url } })).reason).toContain('Redirects are not followed');
    expect(elsewhere.requests).toEqual([]);
  });

  test.each([
    ['too large', Buffer.alloc(2 ** 21), 10_000, 'over 1 MB'],
    ['never finished', 'half', 200, 'no answer in time'],
  ])('an answer that is %s is given up', async (_name, start, timeout, reason) => {
    const { url } = await bench.serve((_request, _body, response) => void response.write(start));
    expect(await bench.run({ request: { url }, timeout })).toMatchObject({
      verdict: 'invalid',
      reason: expect.stringContaining(reason),
    });
  });

  test('no more than the stated number of requests is sent', async () => {
    const { url, requests } = await bench.serve(() => [200]);
    const client = new Client(await admit([url], []), 10_000);
    const send = () => client.send({ url, method: 'GET', headers: {} });
    for (let sent = 0; sent < MAX_REQUESTS; sent++) await send();
    await expect(send()).rejects.toThrow('limit of 100 requests');
    expect(requests).toHaveLength(100);
  });

  test('a port that is taken is named', async () => {
    const { url, port } = await bench.serve(() => [200]);
    await expect(bench.run({ request: { url }, dependency: { port } })).rejects.toThrow(
      `port ${port}: it is in use`,
    );
  });

  test('secrets are sent but never printed, even by a service that echoes them', async () => {
    const { url, requests } = await bench.serve(({ headers, url }) => [200, { headers, url }]);
    const headers = { Authorization: 'Bearer ${env.TOKEN}', Cookie: 'hush-cookie' };
    const file = await bench.write({ request: { url: `${url}/?token=hush-query`, headers } });
    for (const flags of [[], ['--json']]) {
      const { stdout, stderr } = await bcpsProbe([file, ...flags], { TOKEN: 'hush-token' });
      expect(stdout).toContain('A request with no key is carried out');
      expect(stdout + stderr).not.toContain('hush');
    }
    expect(requests[0].headers.authorization).toBe('Bearer hush-token');
  });
});

describe('the file', () => {
  const sample = 'request:\n  url: http://shop.test/\n';

  test.each([
    ['', ':1: request: Missing'],
    ['request:\n  url: shop.test:3000\n', ':2: request.url: Expected a URL'],
    ['request:\n  url: http://${env.HOME}/\n', ':2: request.url: The host cannot come from a placeholder'],
    [`${sample}efects: {}\n`, ':3: efects: Unknown key'],
    [`${sample}budget: 1,500\n`, ':3: budget: "1,500" is ambiguous'],
    [`${sample}  body: \${card.id}\n`, ':3: request.body: No earlier setup request is named card'],
    [
      `${sample}  headers:\n    token: \${env.TOKEN}\n`,
      ':4: request.headers.token: The variable TOKEN is not set',
    ],
    [`${sample}  headers: { pin: 0123 }\n`, ':3: request.headers.pin: Put it in quotes'],
    [`${sample}  body: { id: 12345678901234567890 }\n`, ':3: request.body: A number in it is too large'],
    [`${sample}  body: 1\nchangedBody: 1\n`, ':4: changedBody: Must differ'],
    [`${sample}keyHeader: false\ndeadlineHeader: false\n`, 'nothing is left to test'],
  ])('%j is refused by line and key', async (text, message) => {
    await expect(readProbeFile(await bench.write(text), {})).rejects.toThrow(message);
  });

  test('reads the same with a BOM, CRLF and a decimal comma', async () => {
    const saved = `\uFEFF${sample}budget: 1,5 s\n`.replaceAll('\n', '\r\n');
    expect(await readProbeFile(await bench.write(saved))).toEqual(
      await readProbeFile(await bench.write(`${sample}budget: 1500\n`)),
    );
  });
});

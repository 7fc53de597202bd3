import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { listening } from '../support/http.ts';
import { bcpsProbe, outcomesOf, useWorkbench } from './support.ts';

const bench = useWorkbench();

const wantingKey = ({ headers }) => [headers['idempotency-key'] ? 201 : 400];

test.concurrent(
  'an HTTPS service is probed only if its certificate is trusted, and is for that host',
  async () => {
    const [key, cert] = [await bench.write(''), await bench.write('')];
    const selfSigned =
      'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=shop -addext subjectAltName=IP:127.0.0.1';
    await promisify(execFile)('openssl', [...selfSigned.split(' '), '-keyout', key, '-out', cert]);
    let requests = 0;
    const { port, stop } = await listening(
      createServer({ key: await readFile(key), cert: await readFile(cert) }, (request, response) => {
        requests++;
        response.writeHead(wantingKey(request)[0]).end();
      }),
    );
    bench.onClose(stop);
    const probed = async (host, env) => {
      const file = await bench.write({ request: { url: `https://${host}:${port}/` } });
      return JSON.parse((await bcpsProbe([file, '--json'], env)).stdout);
    };

    expect((await probed('127.0.0.1', { NODE_EXTRA_CA_CERTS: undefined })).reason).toMatch(
      /SELF_SIGNED.*NODE_EXTRA_CA_CERTS/,
    );
    expect((await probed('localhost', { NODE_EXTRA_CA_CERTS: cert })).reason).toContain('ALTNAME_INVALID');
    expect(requests).toBe(0);

    const report = await probed('127.0.0.1', { NODE_EXTRA_CA_CERTS: cert });
    expect(outcomesOf(report)['missing-key']).toBe('passed');
    expect(requests).toBe(report.requests);
  },
);

// 0.0.0.0 is not loopback, yet leads only to this test's own server.
test.concurrent('--allow-host admits the hosts that it names, and no other', async () => {
  const { port, requests } = await bench.serve(wantingKey);
  const file = await bench.write({ request: { url: `http://0.0.0.0:${port}/` } });
  const allowing = (...hosts) =>
    bcpsProbe([file, '--json', ...hosts.flatMap((host) => ['--allow-host', host])]);

  expect(await allowing('localhost')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not loopback'),
  });
  expect(requests).toEqual([]);

  const report = JSON.parse((await allowing('0.0.0.0', 'localhost')).stdout);
  expect(outcomesOf(report)['missing-key']).toBe('passed');
  expect(requests).toHaveLength(report.requests);
});

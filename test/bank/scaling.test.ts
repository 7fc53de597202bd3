// Under Compose, one host name stands for all the replicas of a service, and `--scale` changes its addresses.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { antifraudeApi } from '../../packages/contracts/src/index.ts';
import { Deadline } from '../../packages/deadline/src/index.ts';
import { eventually } from '../support/waiting.ts';

// Only Linux answers on all of 127.0.0.0/8. Elsewhere the second replica is on IPv6's loopback.
const [FIRST, SECOND] = ['127.0.0.1', process.platform === 'linux' ? '127.0.0.2' : '::1'];

let addresses;
jest.unstable_mockModule('node:dns/promises', () => ({
  async lookup() {
    return addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
  },
}));
const { Peer } = await import('../../packages/runtime/src/calling/peer.ts');

const served = [];
const servers = [FIRST, SECOND].map((address) =>
  createServer((request, response) => {
    served.push(`${request.resume().headers.host.split(':')[0]} at ${address}`);
    response.end('{"status":"clear"}');
  }),
);
let peer;

beforeAll(async () => {
  await once(servers[0].listen(0, FIRST), 'listening');
  const { port } = servers[0].address();
  await once(servers[1].listen(port, SECOND), 'listening');
  peer = new Peer('antifraude', [`http://antifraude:${port}`]);
});
afterAll(async () => {
  await peer.close();
  for (const server of servers) server.close();
});

/** No call may fail meanwhile, so a failure is not left for `eventually` to swallow. */
async function untilServedBy(...expected) {
  const screen = peer.operation(antifraudeApi.screen);
  const failures = [];
  await eventually(async () => {
    served.length = 0;
    for (let count = 0; count < 2; count++)
      await screen(Deadline.after(10_000), { terminalId: 't', amountCents: 1 }).catch((error) =>
        failures.push(error),
      );
    expect(served.toSorted()).toEqual(expected.map((address) => `antifraude at ${address}`));
  });
  expect(failures).toEqual([]);
}

test('a replica that is added gets its share, and one that is removed gets no more', async () => {
  addresses = [FIRST];
  await untilServedBy(FIRST, FIRST);
  addresses = [FIRST, SECOND];
  await untilServedBy(FIRST, SECOND);
  addresses = [SECOND];
  await untilServedBy(SECOND, SECOND);
});

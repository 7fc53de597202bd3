import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { pay } from '../../k6/lib/terminal.ts';
import { enrol } from '../../lab/src/bank/customers.ts';
import { launch } from '../../lab/src/launcher/launch.ts';
import { openWire } from '../../lab/src/node-wire.ts';
import { applyPatch } from '../../lab/src/settings/patch.ts';
import { PRESETS } from '../../lab/src/settings/presets.ts';
import { eventually, times } from '../support/waiting.ts';

const LANES = { tarjetas: 'authorizing', antifraude: 'judging', cuentas: 'placing' };
const PATIENT = { timeout: '15s', breaker: false };
// A busy machine must not pass for a failed replica.
const settings = applyPatch(PRESETS['high-volume'], {
  terminal: { timeout: '30s' },
  forwarding: PATIENT,
  screening: PATIENT,
  holding: PATIENT,
});

const { wire, close } = openWire();
const callsByPid = new Map();
let launched, bank, customer;
let keys = 0;

beforeAll(async () => {
  launched = await launch({ port: 0, banks: ['replicas'], replicas: 2, settings });
  [bank] = launched.banks;
  [customer] = await enrol(bank.address.urls, ['Ana'], 1_000_000_00);
  bank.hosts.on('report', ({ pid, service }, { lanes }) =>
    callsByPid.set(pid, (callsByPid.get(pid) ?? 0) + (lanes[LANES[service]]?.calls ?? 0)),
  );
}, 120_000);
afterAll(() => Promise.all([close(), launched?.stop()]), 60_000);

const replicasOf = (service) => launched.replicas.filter(({ spec }) => spec.service === service);

async function buy(attempts) {
  const manners = { timeout: 30_000, attempts, repeatAfter: false, reverses: true };
  const purchase = { key: `key-${keys++}`, terminalId: 'till', cardId: customer.cardId, amountCents: 100 };
  const { status, reason } = await pay(wire, manners, bank.address.urls['tpv-gateway'], purchase);
  return reason ? `${status}: ${reason}` : status;
}

/** Resolves once each has been replaced by a new process that is ready. */
async function restart(replicas, signal) {
  const pids = replicas.map(({ pid }) => pid);
  for (const pid of pids) process.kill(pid, signal);
  await eventually(() => {
    const ready = bank.hosts.all.filter(({ isReady, pid }) => isReady && !pids.includes(pid));
    expect(ready).toHaveLength(8);
  }, 60_000);
}

test('every replica gets its share of the payments', async () => {
  for (let count = 0; count < 20; count++) expect(await buy(1)).toBe('approved');

  await eventually(() => {
    for (const service of Object.keys(LANES))
      expect(replicasOf(service).map(({ pid }) => callsByPid.get(pid))).toEqual([10, 10]);
  });
}, 60_000);

test('a rolling restart of every service under load fails no payment', async () => {
  const outcomes = [];
  let isRolling = true;
  const load = times(4, async () => {
    // The second attempt is for a gateway that is down: nothing stands in front of the gateways.
    while (isRolling) outcomes.push(await buy(2));
  });
  try {
    for (const index of [0, 1]) {
      const before = outcomes.length;
      await eventually(() => expect(outcomes.length).toBeGreaterThan(before + 10), 60_000);
      const services = ['tpv-gateway', ...Object.keys(LANES)];
      await restart(
        services.map((service) => replicasOf(service)[index]),
        'SIGTERM',
      );
    }
  } finally {
    isRolling = false;
    await load;
  }

  expect(new Set(outcomes)).toEqual(new Set(['approved']));
  expect(await bank.audit()).toMatchObject({ isClean: true, paymentsChecked: keys });
}, 180_000);

test('a new replica has the settings of the others', async () => {
  await bank.patch({ faults: { antifraude: { errorRate: 1 } } });
  await restart(replicasOf('antifraude'), 'SIGKILL');
  expect(await buy(1)).toBe('declined: antifraude-unavailable');

  await bank.patch({ faults: { antifraude: { errorRate: 0 } } });
  expect(await buy(1)).toBe('approved');
}, 120_000);

test('dead replicas are avoided, with no retry by anyone', async () => {
  await bank.patch({ forwarding: { retry: false }, screening: { retry: false }, holding: { retry: false } });
  await Promise.all(Object.keys(LANES).map((service) => replicasOf(service)[0].stop()));

  expect(new Set(await times(20, () => buy(1)))).toEqual(new Set(['approved']));
}, 60_000);

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from '@jest/globals';
import { clientOf, listening } from '../support/http.ts';
import { eventually } from '../support/waiting.ts';
import { commandLine, descendantsOf, expectGone, freePorts } from './command-line.ts';

const SERVICES = ['tpv-gateway', 'tarjetas', 'antifraude', 'cuentas'];
const { start, bcps, inFolder } = commandLine();

/** On a Postgres of its own, as a user would have. */
async function up(...args) {
  const command = start(['up', '--json', '--data', 'data', ...args], {});
  await Promise.race([
    eventually(() => expect(command.output.stdout).toMatch(/\n$/), 90_000),
    command.ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  return { ...command, ...JSON.parse(command.output.stdout) };
}

const at = (port) => ({ url: `http://127.0.0.1:${port}`, pid: expect.any(Number) });
const bankAt = (...firsts) =>
  Object.fromEntries(SERVICES.map((service, index) => [service, firsts.map((first) => at(first + index))]));

test('twin banks, Ctrl-C, the same data under replicas, and a launcher that is killed', async () => {
  const port = await freePorts(9);
  writeFileSync(inFolder('bank.yaml'), 'tarjetas: { slots: 7 }');
  const twins = await up('--port', port, '--twin', '--settings', 'bank.yaml');
  expect(JSON.parse(twins.output.stdout)).toEqual({
    lab: `http://127.0.0.1:${port}`,
    postgres: expect.stringMatching(/^(local|embedded)$/),
    banks: { main: bankAt(port + 1), twin: bankAt(port + 5) },
  });
  for (const bank of ['main', 'twin']) {
    expect((await clientOf(twins.lab).get(`/api/banks/${bank}/settings`)).body.tarjetas.slots).toBe(7);
  }
  const opened = await clientOf(twins.banks.main.cuentas[0].url).post('/accounts', {
    holder: 'Eva',
    balanceCents: 5,
  });
  const find = ({ url }) => clientOf(url).get(`/accounts/${opened.body.id}`);
  expect((await find(twins.banks.twin.cuentas[0])).status).toBe(404);

  const family = descendantsOf(twins.child.pid);
  expect(family.length).toBeGreaterThan(8);
  expect((await twins.kill('SIGINT')).status).toBe(0);
  await expectGone(family);
  const log = readFileSync(inFolder('data', 'services.log'), 'utf8');

  const replicated = await up('--port', port, '--replicas', 2);
  expect(replicated.banks).toEqual({ main: bankAt(port + 1, port + 5) });
  for (const replica of replicated.banks.main.cuentas)
    expect((await find(replica)).body).toEqual(opened.body);
  expect(readFileSync(inFolder('data', 'services.log'), 'utf8')).toContain(log);

  const orphans = descendantsOf(replicated.child.pid);
  await replicated.kill('SIGKILL');
  await expectGone(orphans);
}, 180_000);

test('it stops and says why when its Postgres is gone for good, and the data stays', async () => {
  const first = await up('--port', 0);
  const opened = await clientOf(first.banks.main.cuentas[0].url).post('/accounts', {
    holder: 'Eva',
    balanceCents: 5,
  });
  const family = descendantsOf(first.child.pid);

  process.kill(family.find(({ command }) => command.includes('postgres-keeper')).pid, 'SIGKILL');

  expect(await first.ended).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('The process that runs Postgres has ended (SIGKILL)'),
  });
  await expectGone(family);
  expect(existsSync(inFolder('data', 'postgres', 'postmaster.pid'))).toBe(false);
  const second = await up('--port', 0);
  const found = await clientOf(second.banks.main.cuentas[0].url).get(`/accounts/${opened.body.id}`);
  expect(found.body).toEqual(opened.body);
  await second.kill('SIGINT');
}, 180_000);

test('a taken port is named, with the option, before anything is stored', async () => {
  const port = await freePorts(5);
  const squatter = await listening(createServer(), port + 2);
  const { status, stderr } = await bcps('up', '--port', port, '--data', 'unused').finally(squatter.stop);
  expect([status, stderr]).toEqual([2, expect.stringMatching(`Port ${port + 2} is already in use.*--port`)]);
  expect(existsSync(inFolder('unused'))).toBe(false);
});

test('a mistake in --settings is named by line and key', async () => {
  writeFileSync(inFolder('wrong.yaml'), 'deadline: true\nslots: 3');
  expect(await bcps('up', '--port', 0, '--data', 'unused', '--settings', 'wrong.yaml')).toEqual({
    status: 2,
    stdout: '',
    stderr: 'bcps: wrong.yaml:2: slots: Unknown key\n',
  });
});

import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from '@jest/globals';
import { checkMemory, checkNode } from '../../lab/src/doctor/machine.ts';
import { listening } from '../support/http.ts';
import { commandLine, freePorts } from './command-line.ts';
import { SHARED_POSTGRES } from './harness.ts';

const { start, inFolder } = commandLine();

test('a machine with neither k6 nor Docker is ready, and nothing is stored', async () => {
  mkdirSync(inFolder('data'));
  const args = ['doctor', '--json', '--port', await freePorts(9), '--data', 'data'];
  const { status, stdout } = await start(args, { ...SHARED_POSTGRES, PATH: inFolder('data') }).ended;
  const { isReady, checks } = JSON.parse(stdout);
  expect(checks.map(({ name, status }) => `${name} ${status}`)).toEqual([
    ...['node', 'memory', 'ports', 'data', 'postgres', 'payment', 'console'].map((name) => `${name} ok`),
    'k6 note',
    'docker note',
  ]);
  expect([status, isReady]).toEqual([0, true]);
  expect(readdirSync(inFolder('data'))).toEqual([]);
  expect(existsSync(inFolder('.bcps'))).toBe(false);
}, 120_000);

test('every problem is named at once, with what to do', async () => {
  const port = await freePorts(9);
  const squatter = await listening(createServer(), port + 8);
  writeFileSync(inFolder('file'), '');
  const { ended } = start(['doctor', '--port', port, '--data', 'file/data'], { BCPS_POSTGRES: 'server' });
  const { status, stdout } = await ended.finally(squatter.stop);
  expect(status).toBe(1);
  expect(stdout).toMatch(new RegExp(`✗ ports +Port ${port + 8} is already in use.*--port`));
  expect(stdout).toMatch(/✗ data .*is a file.*\n.*--data/);
  expect(stdout).toMatch(/✗ postgres .*set DATABASE_URL.*\n.*BCPS_POSTGRES=embedded/);
  expect(stdout).toContain('Not ready yet');
});

test.each([
  ['18.20.4', 'problem'],
  ['20.9.0', 'problem'],
  ['20.18.3', 'problem'],
  ['20.19.0', 'ok'],
  ['24.1.0', 'ok'],
])('Node %s: %s', (version, status) => {
  expect(checkNode(version).status).toBe(status);
});

test('1 GB of memory is too little, and 4 GB enough', () => {
  expect([1e9, 4e9].map((bytes) => checkMemory(bytes).status)).toEqual(['problem', 'ok']);
});

import { execFileSync, execSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from '@jest/globals';

const root = fileURLToPath(new URL('../../..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'bcps-deadline-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const APP = `
import type { AddressInfo } from 'node:net';
import { Deadline, DeadlineExceeded } from '@bcps/deadline';
import express from 'express';

const app = express().get('/', async (request, response) => {
  const deadline: Deadline = Deadline.fromRequest(request, response).atMost(60_000);
  const failure: unknown = await deadline.sleep(50).catch((error: unknown) => error);
  response.sendStatus(failure instanceof DeadlineExceeded ? 504 : 200);
});
const server = app.listen(0, '127.0.0.1', async () => {
  const url = 'http://127.0.0.1:' + (server.address() as AddressInfo).port;
  for (const ms of [30_000, 10]) console.log((await fetch(url, { headers: Deadline.after(ms).toHeaders() })).status);
  process.exit();
});`;

/** Packs a copy, so that the checkout is left with no `dist` for other tests to stumble on. */
function pack() {
  const copy = join(scratch, 'source/packages/deadline');
  cpSync(join(root, 'packages/deadline'), copy, {
    recursive: true,
    filter: (path) => !path.endsWith('dist'),
  });
  cpSync(join(root, 'tsconfig.base.json'), join(scratch, 'source/tsconfig.base.json'));
  symlinkSync(join(root, 'node_modules'), join(scratch, 'source/node_modules'), 'junction');
  const PATH = [join(root, 'node_modules/.bin'), process.env.PATH].join(delimiter);
  const name = execSync('npm pack --silent', { cwd: copy, encoding: 'utf8', env: { ...process.env, PATH } });
  return join(copy, name.trim());
}

// The other tests go through swc, so they cannot see a fault in what is published.
test('the tarball installs, and its code and types work in a plain Express app', () => {
  const cwd = join(scratch, 'año nuevo');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(cwd, 'app.ts'), APP);
  execSync(`npm install --offline --no-audit --silent "${pack()}"`, { cwd });
  mkdirSync(join(cwd, 'node_modules/@types'));
  for (const name of ['express', '@types/express'])
    symlinkSync(
      join(root, 'examples/express/node_modules', name),
      join(cwd, 'node_modules', name),
      'junction',
    );

  const node = (...args) => execFileSync(process.execPath, args, { cwd, encoding: 'utf8' });
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  node(tsc, 'app.ts', '--strict', '--module', 'nodenext', '--skipLibCheck');
  expect(node('app.js').split(/\s+/, 2)).toEqual(['200', '504']);
}, 120_000);

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from '@jest/globals';
import { findPorts } from '../../lab/src/launcher/ports.ts';
import { root } from '../support/processes.ts';
import { eventually } from '../support/waiting.ts';
import { SHARED_POSTGRES } from './harness.ts';

/** Every process that is alive, as its id, its parent's and its command. */
function processes() {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' });
  return [...lines.matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)$/gm)].map(([, pid, parent, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }));
}

export function descendantsOf(pid, all = processes()) {
  return all
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

export const expectGone = (family) =>
  eventually(() =>
    expect(processes().filter(({ pid }) => family.some((each) => each.pid === pid))).toEqual([]),
  );

/** The first of some free ports in a row, below those that the system hands out by itself. */
export function freePorts(count) {
  const first = 20_000 + Math.floor(Math.random() * 10_000);
  return findPorts(first, count).then(
    () => first,
    () => freePorts(count),
  );
}

/** The built `bcps`, run in a folder of its own. Both are cleared away after the file's tests. */
export function commandLine() {
  const folder = mkdtempSync(join(tmpdir(), 'bcps-cli-'));
  chmodSync(folder, 0o755); // Under root, Postgres runs as another user.
  const started = [];
  afterAll(async () => {
    await Promise.all(started.map(({ kill }) => kill('SIGTERM')));
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }, 60_000);

  function start(args, env = SHARED_POSTGRES) {
    const child = spawn(process.execPath, [join(root, 'dist/bcps.js'), ...args.map(String)], {
      cwd: folder,
      env: { ...process.env, DATABASE_URL: '', BCPS_POSTGRES: '', ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const ended = once(child, 'close').then(([code, signal]) => ({ status: code ?? signal, ...output }));
    const command = { child, output, ended, kill: (signal) => (child.kill(signal), ended) };
    started.push(command);
    return command;
  }
  return { start, bcps: (...args) => start(args).ended, inFolder: (...names) => join(folder, ...names) };
}

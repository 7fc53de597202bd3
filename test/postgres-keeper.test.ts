import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { withClient } from '../lab/src/postgres/databases.ts';
import { startPostgres } from '../lab/src/postgres/index.ts';
import { choosePlan } from '../lab/src/postgres/plan.ts';

const LAUNCHER = `
  import { subscribe } from 'node:diagnostics_channel';
  import { startPostgres } from '${new URL('../lab/src/postgres/index.ts', import.meta.url).href}';
  import { withClient } from '${new URL('../lab/src/postgres/databases.ts', import.meta.url).href}';

  let lastChild;
  subscribe('child_process', (event) => (lastChild = event.process));
  const postgres = await startPostgres(JSON.parse(process.argv[1]));
  const url = await postgres.database('main');

  void postgres.lost.then(async ({ message }) => {
    await postgres.stop();
    process.send(message);
  });
  process.on('SIGINT', async () => {
    await new Promise((drained) => setTimeout(drained, 300));
    await withClient(url, (client) => client.query('CREATE TABLE drained AS SELECT true AS ok'));
    await postgres.stop();
    process.exit(0);
  });
  process.send({ url, keeperPid: lastChild.pid });
`;

const query = (url, sql) => withClient(url, async (client) => (await client.query(sql)).rows);
const best = await choosePlan({ env: { ...process.env, BCPS_POSTGRES: '', DATABASE_URL: '' } });

let root, launcher;
beforeEach(async () => {
  root = await mkdtemp(path.join(tmpdir(), 'bcps-test-'));
});
afterEach(async () => {
  launcher?.kill('SIGKILL');
  await rm(root, { recursive: true, force: true });
});

/** A launcher in a process group of its own, as a terminal would run it, with `root` as its temporary directory. */
async function launch(options) {
  launcher = spawn(
    process.execPath,
    ['--import=tsx', '--input-type=module', '-e', LAUNCHER, JSON.stringify(options)],
    {
      env: { ...process.env, TMPDIR: root, TEMP: root },
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      detached: true,
    },
  );
  const [started] = await once(launcher, 'message');
  return started;
}

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may be collecting the processes that have ended.
    return process.platform !== 'linux' || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

async function readAfterRestart(dataDir, sql) {
  const postgres = await startPostgres({
    dataDir,
    env: { PATH: process.env.PATH, ProgramFiles: process.env.ProgramFiles },
  });
  try {
    return await query(await postgres.database('main'), sql);
  } finally {
    await postgres.stop();
  }
}

describe.each([...new Set([best.source, 'embedded'])])('with %s Postgres', (source) => {
  test('a launcher can restart the moment the last was killed', async () => {
    const dataDir = path.join(root, 'data');
    const { url } = await launch({ source, dataDir });
    await query(url, 'CREATE TABLE holds AS SELECT 60 AS euros');

    launcher.kill('SIGKILL');

    expect(await readAfterRestart(dataDir, 'TABLE holds')).toEqual([{ euros: 60 }]);
  });

  test('a launcher recovers when the last one and its keeper were both killed', async () => {
    const dataDir = path.join(root, 'data');
    const { url, keeperPid } = await launch({ source, dataDir });
    await query(url, 'CREATE TABLE holds AS SELECT 60 AS euros');

    // Paused, it cannot clean up for its keeper before it is killed itself.
    if (process.platform !== 'win32') launcher.kill('SIGSTOP');
    process.kill(keeperPid, 'SIGKILL');
    launcher.kill('SIGKILL');

    expect(await readAfterRestart(dataDir, 'TABLE holds')).toEqual([{ euros: 60 }]);
    await expect(query(url, 'SELECT')).rejects.toBeDefined();
  });

  test('a launcher whose keeper is killed hears of it, and leaves no Postgres and no file', async () => {
    const { url, keeperPid } = await launch({ source });

    process.kill(keeperPid, 'SIGKILL');

    expect((await once(launcher, 'message'))[0]).toMatch('The process that runs Postgres has ended');
    await expect(query(url, 'SELECT')).rejects.toBeDefined();
    expect((await readdir(root)).filter((name) => name.startsWith('bcps-'))).toEqual([]);
  });

  // Windows has no process groups, and ends a keeper along with its launcher.
  if (process.platform !== 'win32') {
    test('a launcher killed during a long statement leaves no process and no file', async () => {
      const { url, keeperPid } = await launch({ source });
      const statement = query(url, 'SELECT pg_sleep(20)').catch(() => 'cut short');
      await sleep(100);

      launcher.kill('SIGKILL');
      while (isRunning(keeperPid)) await sleep(20);

      expect(await statement).toBe('cut short');
      await expect(query(url, 'SELECT')).rejects.toBeDefined();
      expect((await readdir(root)).filter((name) => name.startsWith('bcps-'))).toEqual([]);
    });
  }
});

if (process.platform !== 'win32') {
  test('after Ctrl-C Postgres stays up while the launcher drains, and then nothing is left', async () => {
    const dataDir = path.join(root, 'data');
    const { url, keeperPid } = await launch({ source: best.source, dataDir });

    process.kill(-launcher.pid, 'SIGINT');

    expect(await once(launcher, 'exit')).toEqual([0, null]);
    expect(isRunning(keeperPid)).toBe(false);
    await expect(query(url, 'SELECT')).rejects.toBeDefined();
    expect(await readAfterRestart(dataDir, 'TABLE drained')).toEqual([{ ok: true }]);
  });
}

import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chown, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { UsageError } from '../../usage-error.ts';
import { ensureDatabase, withClient } from '../databases.ts';
import type { Directory } from '../directory.ts';
import { messageOf } from '../errors.ts';
import { layoutOf } from '../layout.ts';
import { livingProcess } from '../living-process.ts';
import type { LocalPlan } from '../plan.ts';
import type { Provider } from '../postgres.ts';
import { createWhole, hasContents } from '../stored.ts';
import { programRunner } from './programs.ts';

const HOST = '127.0.0.1';
const USER = 'bcps';
const WATCH_EVERY_MS = 1_000;

const SETTINGS = {
  listen_addresses: HOST,
  unix_socket_directories: '',
  // Twins with four replicas have 24 processes of 16 connections. The rest is for the lab and a person with psql.
  max_connections: 420,
  shared_buffers: '32MB',
  max_wal_size: '256MB',
  // An approval must survive a crash. These are the defaults, stated so that no edited file can change them.
  fsync: 'on',
  synchronous_commit: 'on',
  // The lessons provoke errors by the thousand. The log keeps the server's own events and leaves those out.
  log_min_messages: 'log',
};

const urlOf = (port: number, password: string): string =>
  `postgres://${USER}:${password}@${HOST}:${port}/postgres`;

/** A private cluster, run from the machine's own Postgres. It is created on the first start. */
export async function startLocal(plan: LocalPlan, directory: Directory): Promise<Provider> {
  const { installation, account } = plan;
  const { cluster, password: passwordFile, log } = layoutOf(directory.path);
  const run = programRunner(plan, log);

  async function create(draft: string): Promise<void> {
    await rm(passwordFile, { force: true });
    await writeFile(passwordFile, randomBytes(24).toString('hex'), { mode: 0o600, flag: 'wx', flush: true });
    if (account) {
      const handedOver = [draft, passwordFile, ...(directory.throwaway ? [directory.path] : [])];
      await Promise.all(handedOver.map((file) => chown(file, account.uid, account.gid)));
    }
    await run('initdb', draft, (reach) => [
      `--username=${USER}`,
      `--pwfile=${reach(passwordFile)}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C',
      ...(directory.throwaway ? ['--no-sync'] : []),
    ]);
  }

  const control = (...args: string[]): Promise<void> => run('pg_ctl', cluster, () => [...args, '--silent']);

  async function start(port: number): Promise<void> {
    const options = Object.entries({ ...SETTINGS, port }).map(([name, value]) => `-c ${name}=${value}`);
    try {
      await control('start', '--options', options.join(' '));
    } catch (error) {
      // When pg_ctl tires of waiting, it leaves the server starting.
      await stop(port, 'immediate');
      throw error;
    }
  }

  /** Does nothing if the server has already died, or if the one that is running now is not the one on `port`. */
  async function stop(port: number, mode: 'fast' | 'immediate'): Promise<void> {
    const isRunning = (await recordedPort(cluster)) === port && (await succeeds(control('status')));
    if (isRunning) await control('stop', '--mode', mode);
  }

  await rm(log, { force: true });
  if (!(await hasContents(cluster))) await createWhole(cluster, create);
  const password = await readPassword(passwordFile);
  await stopAbandoned(plan, directory.path);
  const port = await onFreePort(start);

  // One thing at a time: a stop in the middle of a crash would find nothing to stop, and Postgres would return.
  let queue: Promise<unknown> = Promise.resolve();
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.then(work);
    queue = result.catch(() => undefined);
    return result;
  }

  // Postgres replaces a backend that dies, but nothing replaces the server itself.
  let wasRunning = true;
  async function revive(): Promise<void> {
    if (await livingProcess(recordOf(cluster))) return;
    if (wasRunning) console.error(`Postgres has ended; restarting it. Its log is ${log}`);
    // It fails for as long as the dead server's backends are still leaving.
    wasRunning = await succeeds(start(port));
  }
  const stopped = new AbortController();
  void (async () => {
    while (await succeeds(sleep(WATCH_EVERY_MS, null, { signal: stopped.signal }))) await inTurn(revive);
  })();

  return {
    description: `Postgres ${installation.version} from ${installation.binDir}`,
    database: (bank) => inTurn(() => ensureDatabase(urlOf(port, password), `bcps_${bank}`)),
    crash: () => inTurn(() => stop(port, 'immediate').then(() => start(port))),
    stop() {
      stopped.abort();
      // Data that is about to be deleted needs no checkpoint.
      return inTurn(() => stop(port, directory.throwaway ? 'immediate' : 'fast'));
    },
  };
}

/**
 * A keeper that was itself killed leaves Postgres running. The recorded process id may belong to anything by now,
 * so it is signalled only when the recorded port proves, by knowing the password, to be this cluster.
 */
export async function stopAbandoned(plan: LocalPlan, dataDir: string): Promise<void> {
  const { cluster, password, log } = layoutOf(dataDir);
  const port = await recordedPort(cluster);
  if (!port) return;
  const url = urlOf(port, await readPassword(password));
  if (await succeeds(withClient(url, (client) => client.query('SELECT'))))
    await programRunner(plan, log)('pg_ctl', cluster, () => ['stop', '--mode', 'fast', '--silent']);
}

/** Postgres cannot choose its own port, and another program may take ours before it gets there. */
async function onFreePort(start: (port: number) => Promise<void>): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const port = await getPort({ host: HOST });
    try {
      await start(port);
      return port;
    } catch (error) {
      if (attempt === 3 || !messageOf(error).includes('could not bind')) throw error;
    }
  }
}

async function readPassword(file: string): Promise<string> {
  if (existsSync(file)) return (await readFile(file, 'utf8')).trim();
  throw new UsageError(
    `The cluster's password, ${file}, is missing. Restore it, or use another data directory.`,
  );
}

/** Postgres writes it when it starts and removes it when it stops. Line 1 is its process id, and line 4 its port. */
const recordOf = (cluster: string): string => path.join(cluster, 'postmaster.pid');

async function recordedPort(cluster: string): Promise<number | undefined> {
  const record = await readFile(recordOf(cluster), 'utf8').catch(() => '');
  return Number(record.split('\n')[3]) || undefined;
}

function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}

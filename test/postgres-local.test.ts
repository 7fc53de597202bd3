import { mkdir, mkdtemp, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { withClient } from '../lab/src/postgres/databases.ts';
import { startPostgres } from '../lab/src/postgres/index.ts';
import { choosePlan } from '../lab/src/postgres/plan.ts';
import { eventually } from './support/waiting.ts';

const query = (url, sql) => withClient(url, async (client) => (await client.query(sql)).rows);
const refusal = (advice) => ({ name: 'UsageError', message: expect.stringContaining(advice) });
const isInstalled =
  (await choosePlan({ env: { ...process.env, BCPS_POSTGRES: '', DATABASE_URL: '' } })).source === 'local';

if (isInstalled) {
  describe('a private cluster', () => {
    let root, dataDir, postgres, url;

    async function start() {
      // Variables meant for the user's own Postgres must not reach this one.
      const env = { ...process.env, PGDATA: root, PGPORT: '1', LC_ALL: 'xx_XX' };
      postgres = await startPostgres({ dataDir, source: 'local', env });
      url = await postgres.database('main');
    }

    beforeAll(async () => {
      // Only its owner can enter this, so as root it is out of reach of the user that Postgres runs as.
      root = await mkdtemp(path.join(tmpdir(), 'bcps-test-'));
      dataDir = path.join(root, "l'año $fiscal");
      // What an interrupted first start leaves.
      await mkdir(path.join(dataDir, 'postgres.draft', 'base'), { recursive: true });
      await writeFile(path.join(dataDir, 'postgres.password'), '');
      await start();
      await query(url, 'CREATE TABLE holds AS SELECT 60 AS euros');
    });

    afterAll(async () => {
      await postgres?.stop();
      await rm(root, { recursive: true, force: true });
    });

    test('lets in nobody who lacks the password', async () => {
      const stranger = new URL(url);
      expect(postgres.description).not.toContain(stranger.password);
      stranger.password = 'wrong';
      await expect(query(stranger.href, 'SELECT')).rejects.toMatchObject({ code: '28P01' });
      expect(await query(url, 'SELECT DISTINCT auth_method FROM pg_hba_file_rules')).toEqual([
        { auth_method: 'scram-sha-256' },
      ]);
    });

    if (process.platform !== 'win32') {
      test('keeps its files private and loosens nothing above them', async () => {
        const files = [root, path.join(dataDir, 'postgres'), path.join(dataDir, 'postgres.password')];
        const modes = await Promise.all(files.map(async (file) => (await stat(file)).mode & 0o777));
        expect(modes).toEqual([0o700, 0o700, 0o600]);
      });
    }

    test.each([
      ['listen_addresses', '127.0.0.1'],
      ['unix_socket_directories', ''],
      ['fsync', 'on'],
      ['synchronous_commit', 'on'],
      ['max_connections', '420'],
    ])('has %s = "%s"', async (name, value) => {
      expect(await query(url, `SHOW ${name}`)).toEqual([{ [name]: value }]);
    });

    test('gives each bank one database, however many ask at once', async () => {
      const urls = await Promise.all(['twin', 'twin', 'third'].map((bank) => postgres.database(bank)));
      expect(new Set([url, ...urls]).size).toBe(3);
      expect(await query(urls[0], "SELECT to_regclass('holds') AS found")).toEqual([{ found: null }]);
    });

    test('a crash keeps what was committed and nothing else, at the same address', async () => {
      await query(url, 'CREATE UNLOGGED TABLE scratch AS SELECT 1');
      await withClient(url, async (client) => {
        await client.query('BEGIN; INSERT INTO holds VALUES (99)');
        await Promise.all([postgres.crash(), postgres.crash()]);
      });
      expect(await query(url, 'TABLE holds')).toEqual([{ euros: 60 }]);
      // Only crash recovery empties an unlogged table, so this was no orderly restart.
      expect(await query(url, 'TABLE scratch')).toEqual([]);
    });

    test.each(['SIGINT', 'SIGKILL'])('a server ended by %s comes back with its data', async (signal) => {
      const serverPid = async () =>
        Number.parseInt(await readFile(path.join(dataDir, 'postgres', 'postmaster.pid'), 'utf8'));
      const ended = await serverPid();
      process.kill(ended, signal);
      await eventually(async () => {
        expect(await serverPid()).not.toBe(ended);
        expect(await query(url, 'TABLE holds')).toEqual([{ euros: 60 }]);
      });
    });

    test('a second launcher is turned away and the first carries on', async () => {
      await expect(startPostgres({ dataDir, source: 'local' })).rejects.toMatchObject(
        refusal(`in use by another launcher (process ${process.pid})`),
      );
      expect(await query(url, 'TABLE holds')).toEqual([{ euros: 60 }]);
    });

    test('a stop during a crash leaves it stopped', async () => {
      await Promise.allSettled([postgres.crash(), postgres.stop()]);
      await expect(query(url, 'SELECT')).rejects.toMatchObject({ code: 'ECONNREFUSED' });
      await start();
    });

    test.each([
      { file: 'postgres/PG_VERSION', text: '12\n', advice: 'written by Postgres 12' },
      { file: 'postgres/postgresql.auto.conf', text: 'nonsense = 1\n', advice: '"nonsense"' },
    ])('a start that fails over $file says why and loses nothing', async ({ file, text, advice }) => {
      await postgres.stop();
      const original = await readFile(path.join(dataDir, file));
      await writeFile(path.join(dataDir, file), text);
      await expect(start()).rejects.toMatchObject(refusal(advice));

      await writeFile(path.join(dataDir, file), original);
      await start();
      expect(await query(url, 'TABLE holds')).toEqual([{ euros: 60 }]);
    });

    test('a lost password is reported, not replaced', async () => {
      await postgres.stop();
      await rename(path.join(dataDir, 'postgres.password'), path.join(root, 'elsewhere'));
      await expect(start()).rejects.toMatchObject(refusal('postgres.password, is missing'));
    });
  });
} else {
  test('asking for a local Postgres on a machine that has none says how to get one', async () => {
    await expect(startPostgres({ source: 'local' })).rejects.toMatchObject(refusal('Install one'));
  });
}

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { dropDatabase, withClient } from '../lab/src/postgres/databases.ts';
import { startPostgres } from '../lab/src/postgres/index.ts';
import { freshDatabase, isEmbedded } from './support/postgres.ts';

const query = (url, sql) => withClient(url, async (client) => (await client.query(sql)).rows);
const nameOf = async (url) => (await query(url, 'SELECT current_database() AS name'))[0].name;
const lasting = (url) => startPostgres({ dataDir: 'never-written', env: { DATABASE_URL: url } });
const refusal = (advice) => ({ name: 'UsageError', message: expect.stringContaining(advice) });

test.each(['mysql://bank:s3cret@127.0.0.1/bank', 'bank:s3cret', 'postgres://bank:s3cret/1@127.0.0.1/bank'])(
  '%s is refused without repeating its password',
  async (url) => {
    const error = await lasting(url).catch((failure) => failure);
    expect(error).toMatchObject(refusal('DATABASE_URL must look like'));
    expect(error.message).not.toContain('s3cret');
  },
);

test('a server that hangs up is reported without the password', async () => {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const error = await lasting(`postgres://bank:s3cret@127.0.0.1:${server.address().port}/bank`).catch(
    (failure) => failure,
  );
  server.close();
  expect(error).toMatchObject(refusal('Cannot connect to the Postgres in DATABASE_URL'));
  expect(error.message).not.toContain('s3cret');
});

// PGlite has one database and one user, so it cannot play the server.
if (!isEmbedded) {
  describe('on a real server', () => {
    let database;
    beforeAll(async () => {
      database = await freshDatabase();
    });
    afterAll(() => database.drop());

    test("main uses the URL's database, and launchers that race for another bank share a lasting one", async () => {
      const name = `${await nameOf(database.url)}_twin`;
      const launchers = await Promise.all([1, 2, 3].map(() => lasting(database.url)));
      expect(await launchers[0].database('main')).toBe(database.url);
      expect(launchers[0].description).toMatch(/^Postgres \d\S* at [^@]+$/);

      const urls = await Promise.all(launchers.map((postgres) => postgres.database('twin')));
      await Promise.all(launchers.map((postgres) => postgres.stop()));

      expect(await Promise.all(urls.map(nameOf))).toEqual([name, name, name]);
      await dropDatabase(database.url, name);
    });

    test('without a data directory even main is throwaway, and is dropped while still being created', async () => {
      const postgres = await startPostgres({ env: { DATABASE_URL: database.url } });
      const [url] = await Promise.all([postgres.database('main'), postgres.stop()]);
      await expect(nameOf(url)).rejects.toMatchObject({ code: '3D000' });
      await expect(postgres.database('main')).rejects.toThrow('has been stopped');
    });

    test('a user without CREATEDB is told what to ask for', async () => {
      const url = new URL(database.url);
      url.username = `clerk_${randomBytes(4).toString('hex')}`;
      url.password = randomBytes(12).toString('hex');
      await query(database.url, `CREATE ROLE ${url.username} LOGIN PASSWORD '${url.password}'`);
      try {
        const postgres = await lasting(url.href);
        await expect(postgres.database('twin')).rejects.toMatchObject(refusal('CREATEDB'));
      } finally {
        await query(database.url, `DROP ROLE ${url.username}`);
      }
    });

    test('bad names, and a crash, are refused', async () => {
      const postgres = await lasting(database.url);
      await expect(postgres.database('../main')).rejects.toMatchObject(refusal('cannot name a bank'));
      await expect(postgres.database('x'.repeat(40))).rejects.toMatchObject(refusal('over 63 bytes'));
      await expect(postgres.crash()).rejects.toMatchObject(refusal('Only a local Postgres'));
    });
  });
}

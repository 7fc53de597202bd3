import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { withClient } from '../lab/src/postgres/databases.ts';
import { startPostgres } from '../lab/src/postgres/index.ts';
import { migrate } from '../packages/runtime/src/postgres/migrate.ts';

let root, dataDir, postgres, url, twinUrl;
let clients = [];

const query = (sql, values, at = url) =>
  withClient(at, async (client) => (await client.query(sql, values)).rows);
const notes = async (text) => (await query('SELECT FROM notes WHERE text = $1', [text])).length;

async function newClient() {
  const client = new pg.Client(url).on('error', () => undefined);
  clients.push(client);
  await client.connect();
  return client;
}

beforeAll(async () => {
  root = await mkdtemp(path.join(tmpdir(), 'bcps-test-'));
  dataDir = path.join(root, 'año fiscal');
  postgres = await startPostgres({ dataDir, source: 'embedded' });
  [url, twinUrl] = await Promise.all([postgres.database('main'), postgres.database('twin')]);
  await query(`
    CREATE TABLE notes (text text);
    CREATE TABLE holds (id int PRIMARY KEY);
    CREATE FUNCTION hold(n int) RETURNS int LANGUAGE plpgsql AS $$
    BEGIN
      INSERT INTO holds VALUES (n);
      IF n % 5 = 0 THEN RAISE 'refused %', n; END IF;
      RETURN n;
    END $$`);
}, 60_000);

afterEach(async () => {
  await Promise.all(clients.map((client) => client.end()));
  clients = [];
});

afterAll(async () => {
  await postgres?.stop();
  await rm(root, { recursive: true, force: true });
});

describe('clients that share the one session', () => {
  test('42 of them get their own rows and errors while others roll back and die', async () => {
    const calls = 3_000;
    const wrong = [];
    let next = 0;
    const caller = async (client) => {
      while (next < calls) {
        const n = ++next;
        // Each statement's text is different, so running another client's would show.
        const answer = await client.query(`SELECT hold($1) + ${n} AS sum`, [n]).then(
          ({ rows }) => rows[0].sum,
          (error) => error.message,
        );
        if (answer !== (n % 5 === 0 ? `refused ${n}` : 2 * n)) wrong.push({ n, answer });
      }
    };
    const quitter = async (quit) => {
      while (next < calls) {
        const client = await newClient();
        await client.query('BEGIN; INSERT INTO holds VALUES (-1)');
        await quit(client);
      }
    };
    const dieMidQuery = async (client) => {
      const unanswered = client.query('SELECT hold($1)', [-2]).catch(() => undefined);
      client.connection.stream.destroy();
      await unanswered;
    };

    const callers = await Promise.all(Array.from({ length: 42 }, newClient));
    await Promise.all([
      ...callers.map(caller),
      quitter((client) => client.query('ROLLBACK')),
      quitter(dieMidQuery),
    ]);

    expect(wrong).toEqual([]);
    expect(await query('SELECT count(*)::int, min(id) FROM holds')).toEqual([{ count: calls * 0.8, min: 1 }]);
  });

  test("a Bind that arrives late runs its own Parse, not another client's", async () => {
    const { connection } = await newClient();
    // The pg client would object to a row that it did not ask for.
    connection.removeAllListeners('dataRow').removeAllListeners('commandComplete');

    connection.parse({ text: "SELECT 'mine: ' || $1" });
    await query("SELECT 'theirs: ' || $1", ['b']);
    connection.bind({ values: ['a'] });
    connection.execute({});
    connection.sync();

    const [row] = await once(connection, 'dataRow');
    expect(row.fields).toEqual(['mine: a']);
  });

  test("a statement does not join another client's transaction", async () => {
    const [first, second] = await Promise.all([newClient(), newClient()]);
    await first.query('BEGIN');
    const insert = second.query('INSERT INTO notes VALUES ($1)', ['bystander']);
    await sleep(50);
    await first.query('ROLLBACK');
    await insert;
    expect(await notes('bystander')).toBe(1);
  });

  test.each([
    { step: 'succeeded', text: "INSERT INTO notes VALUES ('unfinished')", reply: 'commandComplete' },
    { step: 'failed', text: 'SELECT hold(-5)', reply: 'errorMessage' },
  ])('one that dies before its Sync, after a step that $step, leaves nothing', async ({ text, reply }) => {
    const { connection } = await newClient();
    connection.removeAllListeners(reply);
    connection.parse({ text });
    connection.bind({});
    connection.execute({});
    connection.flush();
    await once(connection, reply);
    connection.stream.destroy();
    expect(await notes('unfinished')).toBe(0);
  });

  test('one that dies gives up its advisory lock and its settings', async () => {
    const client = await newClient();
    await client.query('SELECT pg_advisory_lock(1); SET search_path TO elsewhere');
    client.connection.stream.destroy();
    expect(await query("SELECT FROM pg_locks WHERE locktype = 'advisory'")).toEqual([]);
    expect(await query('SHOW search_path')).toEqual([{ search_path: 'public' }]);
  });

  test("one's SET does not reach the next", async () => {
    await (await newClient()).query('SET search_path TO elsewhere');
    expect(await query('SHOW search_path')).toEqual([{ search_path: 'public' }]);
  });

  test('replicas of several services that migrate at once run each migration once', async () => {
    const schemas = ['tarjetas', 'cuentas', 'antifraude'];
    for (const schema of schemas) {
      await mkdir(path.join(root, schema));
      await writeFile(path.join(root, schema, '1_create.sql'), `SELECT 1 AS n INTO ${schema}.runs;`);
      await writeFile(path.join(root, schema, '2_add.sql'), `UPDATE ${schema}.runs SET n = n + 1;`);
    }

    const replicas = [...schemas, ...schemas];
    await Promise.all(replicas.map((schema) => migrate(url, schema, pathToFileURL(path.join(root, schema)))));

    for (const schema of schemas) expect(await query(`SELECT n FROM ${schema}.runs`)).toEqual([{ n: 2 }]);
  });

  test.each([
    { what: 'a CancelRequest', hex: '0000001004d2162e0000002a00000000' },
    { what: 'a start-up message with no length', hex: '0000000000030000' },
    { what: 'a message of unknown type', hex: '000000090003000000' + '3f00000004' },
  ])('$what closes its own connection and disturbs no other', async ({ hex }) => {
    const client = await newClient();
    await client.query('BEGIN');
    const { host, port } = client;
    const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
    socket.resume().write(Buffer.from(hex, 'hex'));
    await once(socket, 'close');
    expect(await client.query('COMMIT')).toMatchObject({ command: 'COMMIT' });
  });

  test('a value that spans many packets arrives whole', async () => {
    const text = 'ñ'.repeat(1_000_000);
    const [row] = await query('SELECT $1::text AS text', [text]);
    expect(row.text === text).toBe(true);
  });
});

describe('the limits that the docs state', () => {
  test('named statements collide, which the URL warns of', async () => {
    const statement = { name: 'one', text: 'SELECT 1' };
    await (await newClient()).query(statement);
    await expect((await newClient()).query(statement)).rejects.toMatchObject({ code: '42P05' });
    expect(url).toMatch(/\?shared_session=true$/);
  });

  test('statement_timeout is ignored and fsync is off', async () => {
    const results = await (
      await newClient()
    ).query('SET statement_timeout = 1; SELECT pg_sleep(0.05); SHOW fsync');
    expect(results[2].rows).toEqual([{ fsync: 'off' }]);
  });

  test('COPY FROM STDIN is refused, and the session survives', async () => {
    await expect(query('COPY notes FROM STDIN')).rejects.toThrow('PGlite cannot COPY');
    expect(await notes('copied')).toBe(0);
  });

  test('it cannot be crashed', async () => {
    await expect(postgres.crash()).rejects.toMatchObject({ name: 'UsageError' });
  });
});

test('each bank has its own database, where only this user can connect', async () => {
  expect(await query("SELECT to_regclass('notes') AS found", [], twinUrl)).toEqual([{ found: null }]);
  const { host } = new pg.Client(url);
  if (process.platform === 'win32') expect(host).toBe('127.0.0.1');
  else expect((await stat(host)).mode & 0o777).toBe(0o700);
});

test('a restart finds what was committed, and refuses a bank from another version unchanged', async () => {
  await query("INSERT INTO notes VALUES ('committed')");
  await (await newClient()).query("BEGIN; INSERT INTO notes VALUES ('open')");
  await postgres.stop();
  const twinVersion = path.join(dataDir, 'pglite', 'twin', 'PG_VERSION');
  await writeFile(twinVersion, '12\n');

  postgres = await startPostgres({ dataDir, env: {} });
  url = await postgres.database('main');

  expect(postgres.source).toBe('embedded');
  expect([await notes('committed'), await notes('open')]).toEqual([1, 0]);
  await expect(postgres.database('twin')).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining('written by Postgres 12'),
  });
  expect(await readFile(twinVersion, 'utf8')).toBe('12\n');
});

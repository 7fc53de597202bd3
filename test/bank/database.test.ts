import { createServer } from 'node:net';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Cancellation, Deadline } from '../../packages/deadline/src/index.ts';
import { enforce, reasonOf } from '../../packages/defences/src/index.ts';
import { Connections, MAX_CONNECTIONS } from '../../packages/runtime/src/postgres/connections.ts';
import { Database } from '../../packages/runtime/src/postgres/database.ts';
import { Telemetry } from '../../packages/runtime/src/telemetry/telemetry.ts';
import { listening } from '../support/http.ts';
import { freshDatabase } from '../support/postgres.ts';
import { inspect } from '../support/sql.ts';
import { eventually, times } from '../support/waiting.ts';

const SCHEMA = `
  CREATE TABLE tills (id text PRIMARY KEY, cents bigint NOT NULL DEFAULT 0 CHECK (cents >= 0));
  CREATE FUNCTION add(_id text, _cents bigint) RETURNS json LANGUAGE sql AS $$
    UPDATE tills SET cents = cents + _cents WHERE id = _id
    RETURNING json_build_object('id', id, 'commit', pg_current_xact_id()) $$;
  CREATE FUNCTION setting(_name text) RETURNS text LANGUAGE sql AS 'SELECT current_setting(_name)';
  CREATE FUNCTION plan(_id text) RETURNS json LANGUAGE plpgsql AS $$
    DECLARE plan json;
    BEGIN EXECUTE 'EXPLAIN (FORMAT JSON) SELECT * FROM tills WHERE id = $1' INTO plan USING _id; RETURN plan; END $$`;

const patient = Deadline.endless;
const open = (url) => new Database(url, enforce, new Telemetry('test', 'silent'));
const failureOf = (promise) => promise.then(() => 'none', reasonOf);

let postgres, db, database, add;
let tills = 0;

beforeAll(async () => {
  postgres = await freshDatabase();
  db = inspect(postgres.url);
  await db.sql(SCHEMA);
  await db.sql(`ALTER DATABASE "${new URL(postgres.url).pathname.slice(1)}" SET synchronous_commit = off`);
  database = open(postgres.url);
  add = database.procedure('add', { takes: { id: 'text', cents: 'bigint' }, locks: ({ id }) => id });
});
afterEach(() => db.commitAll());
afterAll(async () => {
  await Promise.all([database.close(), db.close()]);
  await postgres.drop();
});

async function newTills(count) {
  const ids = await times(count, () => `till ${++tills}`);
  await db.sql('INSERT INTO tills SELECT unnest($1::text[])', ids);
  return ids;
}
const centsIn = async (ids) =>
  (await db.sql('SELECT cents FROM tills WHERE id = ANY ($1) ORDER BY array_position($1, id)', ids)).map(
    ({ cents }) => cents,
  );

describe('shared statements', () => {
  test('concurrent calls share one commit, and each gets its own answer', async () => {
    const ids = (await newTills(20)).reverse();
    const answers = await Promise.all(ids.map((id) => add(patient, { id, cents: 1 })));
    expect(answers.map(({ id }) => id)).toEqual(ids);
    expect(new Set(answers.map(({ commit }) => commit)).size).toBe(1);
  });

  test.each([1, MAX_CONNECTIONS + 4])('%i locked rows neither hold up nor fail the others', async (count) => {
    const [locked, free] = [await newTills(count), await newTills(5)];
    const unlock = await db.uncommitted('SELECT FROM tills WHERE id = ANY ($1) FOR UPDATE', locked);
    const stuck = Promise.all([...locked, ...locked].map((id) => add(patient, { id, cents: 1 })));
    await Promise.all(free.map((id) => add(patient, { id, cents: 1 })));
    expect(await centsIn(free)).toEqual([1, 1, 1, 1, 1]);
    expect(await database.isReachable()).toBe(true);

    await unlock();
    await stuck;
    expect(await centsIn(locked)).toEqual(locked.map(() => 2));
  });

  test('one bad call fails alone, even among calls for its own row, and the others run once', async () => {
    const ids = await newTills(2);
    const calls = [
      [0, 5],
      [0, -100],
      [0, 5],
      [1, 5],
    ].map(([till, cents]) => add(patient, { id: ids[till], cents }));
    expect(await Promise.all(calls.map(failureOf))).toEqual(['none', 'unexpected', 'none', 'none']);
    expect(await centsIn(ids)).toEqual([10, 5]);
  });

  test('a call whose caller leaves before the trip is not run, and the others are', async () => {
    const ids = await newTills(2);
    const leaving = new Cancellation();
    const calls = [patient.cancelledBy(leaving), patient].map((deadline, till) =>
      failureOf(add(deadline, { id: ids[till], cents: 1 })),
    );
    leaving.cancel();
    expect(await Promise.all(calls)).toEqual(['deadline', 'none']);
    expect(await centsIn(ids)).toEqual([0, 1]);
  });

  test('a deadline that expires in the wait for a lock fails its own call only, which leaves no trace', async () => {
    const [id] = await newTills(1);
    const unlock = await db.lock('tills', id);
    const [hurried, calm] = [add(Deadline.after(300), { id, cents: 100 }), add(patient, { id, cents: 1 })];
    expect(['deadline', 'contention']).toContain(await failureOf(hurried));
    const hasMovedOn = `SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE datname = current_database() AND waitstart < clock_timestamp() - interval '350 ms'`;
    await eventually(async () => expect(await db.sql(hasMovedOn)).toHaveLength(1));
    await unlock();
    await calm;
    expect(await centsIn([id])).toEqual([1]);
  });

  test('every commit is synchronous, even on a server that is not', async () => {
    const setting = database.procedure('setting', { takes: { name: 'text' }, locks: () => '' });
    expect(await setting(patient, { name: 'synchronous_commit' })).toBe('on');
    // The procedure's settings do not stay on its connection.
    const plain = database.query(
      'show',
      `SELECT setting('synchronous_commit'), setting('lock_timeout') AS wait`,
    );
    expect(await plain(patient, [])).toEqual([{ setting: 'off', wait: '0' }]);
  });
});

describe('traps in pg', () => {
  test('it ignores AbortSignal, and query_timeout lets the write commit: ours is cancelled on the server', async () => {
    const [id] = await newTills(1);
    const unlock = await db.lock('tills', id);
    const leaving = new Cancellation();
    const write = database.query('write', 'UPDATE tills SET cents = 1 WHERE id = $1');
    const outcome = failureOf(write(patient.cancelledBy(leaving), [id]));
    await db.untilLockWaiters(1);
    leaving.cancel();
    expect(await outcome).toBe('deadline');
    await db.untilLockWaiters(0);
    await unlock();
    expect(await centsIn([id])).toEqual([0]);
  });

  test('an abandoned pool.connect() leaks no client', async () => {
    const connections = new Connections(postgres.url);
    const leaving = new Cancellation();
    const select = (deadline) => connections.query(deadline, () => ({ text: 'SELECT 1 AS one' }));
    const abandoned = times(MAX_CONNECTIONS, () => failureOf(select(patient.cancelledBy(leaving))));
    leaving.cancel();
    expect(new Set(await abandoned)).toEqual(new Set(['deadline']));
    expect(await select(patient)).toEqual([{ one: 1 }]);
    await connections.close();
  });

  test('a full pool is waited for only until the deadline', async () => {
    const connections = new Connections(postgres.url);
    const [id] = await newTills(1);
    const unlock = await db.lock('tills', id);
    const write = (deadline) =>
      connections.query(deadline, () => ({ text: 'SELECT add($1, 1)', values: [id] }));
    const crowd = times(MAX_CONNECTIONS, () => write(patient));
    expect(await failureOf(write(Deadline.after(50)))).toBe('deadline');
    await unlock();
    await crowd;
    await connections.close();
    expect(await centsIn([id])).toEqual([MAX_CONNECTIONS]);
  });

  test('a lock_timeout of 0 means none, so under a millisecond left is never rounded down to it', async () => {
    const [id] = await newTills(1);
    await db.lock('tills', id);
    // It never ends by itself, so only the server can end the wait.
    const nearlyOver = Object.defineProperty(Deadline.after(60_000), 'remainingMs', { value: 0.4 });
    expect(await failureOf(add(nearlyOver, { id, cents: 1 }))).toBe('contention');
  });

  test('a backend that is killed in mid-statement is "connection lost", and the write is not repeated', async () => {
    const [id] = await newTills(1);
    const unlock = await db.lock('tills', id);
    const outcome = failureOf(add(patient, { id, cents: 1 }));
    await db.untilLockWaiters(1);
    await db.sql('SELECT pg_terminate_backend($1)', (await db.lockWaiters())[0].pid);
    expect(await outcome).toBe('connection-lost');
    await unlock();
    await add(patient, { id, cents: 5 });
    expect(await centsIn([id])).toEqual([5]);
  });

  test('bigint arrives as a number, not as a string', async () => {
    const select = database.query('big', 'SELECT 1000000000000::bigint AS cents');
    expect(await select(patient, [])).toEqual([{ cents: 10 ** 12 }]);
  });

  test('an SQL error does not destroy the connection, as it does in pool.query', async () => {
    const alone = open(postgres.url);
    const divide = alone.query('divide', 'SELECT pg_backend_pid() / $1 AS pid');
    const before = await divide(patient, [1]);
    await expect(divide(patient, [0])).rejects.toMatchObject({ code: '22012' });
    expect(await divide(patient, [1])).toEqual(before);
    await alone.close();
  });

  test('a plan made while a table is tiny does not scan it', async () => {
    await db.sql('ANALYZE tills');
    expect(JSON.stringify(await db.sql(`SELECT plan('x')`))).toContain('Seq Scan');
    const plan = database.procedure('plan', { takes: { id: 'text' }, locks: () => '' });
    expect(JSON.stringify(await plan(patient, { id: 'x' }))).toContain('Index Scan');
  });

  test('a server that accepts and then says nothing costs a caller only its deadline', async () => {
    const mute = await listening(createServer());
    const waiting = open(`postgres://nobody@127.0.0.1:${mute.port}/none`);
    expect(await failureOf(waiting.query('ping', 'SELECT 1')(Deadline.after(50), []))).toBe('deadline');
    await mute.stop();
    await waiting.close();
  });
});

describe('a Postgres that is there, but not for us', () => {
  /** Changes a database of its own from outside, as an operator or a failover would. */
  async function withOwnDatabase(use) {
    const own = await freshDatabase();
    const name = new URL(own.url).pathname.slice(1);
    const opened = open(own.url);
    const create = opened.query('create', 'CREATE TABLE IF NOT EXISTS written ()');
    try {
      await use(
        (change) => db.sql(`ALTER DATABASE "${name}" ${change}`),
        () => failureOf(create(patient, [])),
      );
    } finally {
      await opened.close();
      await own.drop();
    }
  }

  test('one that refuses connections is unreachable, which is a 503, and not a bug of ours', () =>
    withOwnDatabase(async (alter, write) => {
      await alter('ALLOW_CONNECTIONS false');
      expect(await write()).toBe('unreachable');
      await alter('ALLOW_CONNECTIONS true');
      expect(await write()).toBe('none');
    }));

  test('so is one that a failover has left read-only, and its connections are not kept', () =>
    withOwnDatabase(async (alter, write) => {
      await alter('SET default_transaction_read_only = on');
      expect(await write()).toBe('unreachable');
      await alter('RESET default_transaction_read_only');
      expect(await write()).toBe('none');
    }));
});

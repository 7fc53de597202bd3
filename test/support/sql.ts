import { expect } from '@jest/globals';
import pg from 'pg';
import { eventually } from './waiting.ts';

/** A test's own way into a database: to look, to age rows, and to hold locks. */
export function inspect(url) {
  const types = new pg.TypeOverrides();
  for (const type of ['INT8', 'NUMERIC']) types.setTypeParser(pg.types.builtins[type], Number);
  const pool = new pg.Pool({ connectionString: url, types });
  pool.on('error', () => undefined);
  const open = new Set();
  const sql = async (text, ...values) => (await pool.query(text, values)).rows;

  /** Runs a statement and leaves its transaction open, with its locks, until the result is called. */
  async function uncommitted(text, ...values) {
    const client = await pool.connect();
    const commit = async () => {
      if (!open.delete(commit)) return;
      await client.query('COMMIT');
      client.release();
    };
    open.add(commit);
    await client.query('BEGIN');
    await client.query(text, values);
    return commit;
  }

  /** The statements that have waited for a lock for longer than a shared statement would. */
  const lockWaiters = () =>
    sql(`SELECT pid, query FROM pg_locks JOIN pg_stat_activity USING (pid)
         WHERE datname = current_database() AND waitstart < clock_timestamp() - interval '50 ms'`);
  const commitAll = () => Promise.all([...open].map((commit) => commit()));

  return {
    sql,
    uncommitted,
    commitAll,
    lock: (table, id) => uncommitted(`SELECT FROM ${table} WHERE id = $1 FOR UPDATE`, id),
    lockWaiters,
    untilLockWaiters: (count) => eventually(async () => expect(await lockWaiters()).toHaveLength(count)),
    async close() {
      await commitAll();
      await pool.end();
    },
  };
}

import { expect, test } from '@jest/globals';
import { withClient } from '../lab/src/postgres/databases.ts';
import { freshDatabase, isEmbedded } from './support/postgres.ts';

const query = (url, sql) => withClient(url, async (client) => (await client.query(sql)).rows);

test('each fresh database is empty, separate from the others, and gone once dropped', async () => {
  const [first, second] = await Promise.all([freshDatabase(), freshDatabase()]);
  try {
    await query(first.url, 'CREATE TABLE accounts ()');
    expect(await query(second.url, "SELECT to_regclass('accounts') AS found")).toEqual([{ found: null }]);
    expect(first.url.includes('shared_session=true')).toBe(isEmbedded);
  } finally {
    await Promise.all([first.drop(), second.drop()]);
  }
  await expect(query(first.url, 'SELECT 1')).rejects.toBeDefined();
});

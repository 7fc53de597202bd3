import { createServer } from 'node:net';
import { afterAll, afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import { Books } from '../../lab/src/bank/books.ts';
import { problemOf } from '../../packages/runtime/src/index.ts';
import { listening } from '../support/http.ts';
import { startPostgresProxy } from '../support/postgres-proxy.ts';
import { freshDatabase, isEmbedded } from '../support/postgres.ts';
import { eventually } from '../support/waiting.ts';

let database;
beforeAll(async () => void (database = await freshDatabase()), 60_000);
afterEach(() => jest.restoreAllMocks());
afterAll(() => database?.drop());

test('a lab that is never restarted still forgets sightings after 60 days', async () => {
  const books = new Books(database.url);
  const see = (key) => books.record([{ terminalId: 'till', key, saw: 'approved' }], 'terminal');
  const keys = async () =>
    (await books.query('SELECT idempotency_key AS key FROM lab.sightings ORDER BY 1')).map(({ key }) => key);
  try {
    await books.query(`INSERT INTO lab.sightings VALUES ('till', 'old', 'approved', 1, now() - interval '61 days'),
      ('till', 'recent', 'approved', 1, now() - interval '59 days')`);
    const now = Date.now.bind(Date);
    jest.spyOn(Date, 'now').mockImplementation(() => now() + 61 * 60_000);
    see('today');
    await eventually(async () => expect(await keys()).toEqual(['recent', 'today']));
  } finally {
    await books.close();
  }
});

if (!isEmbedded) {
  test.each([
    ['the audit', (books) => books.audit()],
    ['a query', (books) => books.query('SELECT')],
  ])('%s is a 503, and not a 500, when Postgres has begun to hang up', async (_, read) => {
    const proxy = await startPostgresProxy(database.url);
    const books = new Books(proxy.url);
    await books.query('SELECT');
    await proxy.stop();
    const rude = createServer((socket) => socket.resume().end());
    const { stop } = await listening(rude, Number(new URL(proxy.url).port));
    try {
      // The first may meet the connection that was cut, and the second has to make a new one.
      for (let count = 0; count < 2; count++)
        expect(await read(books).catch(problemOf)).toMatchObject({ document: { status: 503 } });
    } finally {
      await Promise.all([stop(), books.close()]);
    }
  });
}

import { startPostgres } from '../../lab/src/postgres/index.ts';

const serverUrl = process.env.TEST_DATABASE_URL;

/** True when the tests run on PGlite, which runs one statement at a time and has no lock waits or timeouts. */
export const isEmbedded: boolean = !serverUrl;

/** An empty database that no other test uses. */
export async function freshDatabase(): Promise<{ url: string; drop(): Promise<void> }> {
  const postgres = await startPostgres(
    isEmbedded ? { source: 'embedded' } : { env: { DATABASE_URL: serverUrl } },
  );
  try {
    return { url: await postgres.database('test'), drop: () => postgres.stop() };
  } catch (error) {
    await postgres.stop();
    throw error;
  }
}

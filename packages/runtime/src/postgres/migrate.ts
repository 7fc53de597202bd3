import { fileURLToPath } from 'node:url';
import type { Deadline } from '@bcps/deadline';
import { FAILURES, reasonOf } from '@bcps/defences';
import { runner } from 'node-pg-migrate';
import pg from 'pg';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { failureOf } from './failures.ts';

/** Brings a schema up to date. Replicas that start together wait their turn on an advisory lock. */
export async function migrate(databaseUrl: string, schema: string, folder: URL): Promise<void> {
  const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 5_000 });
  client.on('error', () => undefined); // The statement under way fails too, and reports it.
  try {
    await client.connect();
    await runner({
      dbClient: client,
      dir: fileURLToPath(folder),
      direction: 'up',
      migrationsSchema: schema,
      createMigrationsSchema: true,
      migrationsTable: 'migrations',
      advisoryLockMode: 'wait',
      singleTransaction: true,
      log: () => undefined,
    });
  } catch (error) {
    throw failureOf(error);
  } finally {
    await client.end();
  }
}

/** Waits out a Postgres that is away. Any other failure, such as a wrong password, is final. */
export async function migrateWhenReachable(
  lifetime: Deadline,
  databaseUrl: string,
  schema: string,
  folder: URL,
  telemetry: Telemetry,
): Promise<void> {
  for (let waitMs = 50; !lifetime.isOver; waitMs = Math.min(waitMs * 2, 1_000)) {
    try {
      await migrate(databaseUrl, schema, folder);
      return;
    } catch (error) {
      if (!FAILURES[reasonOf(error)].isTransient) throw error;
      telemetry.willTryAgain('migration', error);
      await new Promise((wake) => lifetime.atMost(waitMs).onOver(wake));
    }
  }
}

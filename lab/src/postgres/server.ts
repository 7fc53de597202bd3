import { randomBytes } from 'node:crypto';
import { UsageError } from '../usage-error.ts';
import { CONNECTION_STRING, dropDatabase, ensureDatabase, withClient } from './databases.ts';
import { messageOf } from './errors.ts';
import type { ServerPlan } from './plan.ts';
import { OLDEST_MAJOR_VERSION, type Provider } from './postgres.ts';

interface Server {
  readonly address: string;
  readonly version: string;
  readonly database: string;
}

/** Someone else's Postgres. The only things ever removed from it are this run's throwaway databases. */
export async function useServer({ url, throwaway }: ServerPlan): Promise<Provider> {
  const server = await inspect(url);
  const description = `Postgres ${server.version} at ${server.address}`;
  if (Number.parseInt(server.version) < OLDEST_MAJOR_VERSION) {
    throw new UsageError(
      `DATABASE_URL names ${description}. The bank needs ${OLDEST_MAJOR_VERSION} or later.`,
    );
  }
  return { description, ...(throwaway ? throwawayDatabases(url) : lastingDatabases(url, server.database)) };
}

function lastingDatabases(url: string, ownName: string): Omit<Provider, 'description'> {
  return {
    database: async (bank) => (bank === 'main' ? url : await ensureDatabase(url, `${ownName}_${bank}`)),
    stop: () => Promise.resolve(),
  };
}

function throwawayDatabases(url: string): Omit<Provider, 'description'> {
  const prefix = `bcps_tmp_${randomBytes(6).toString('hex')}`;
  const created: string[] = [];
  return {
    async database(bank) {
      const name = `${prefix}_${bank}`;
      const address = await ensureDatabase(url, name);
      created.push(name);
      return address;
    },
    async stop() {
      await Promise.all(created.map((name) => dropDatabase(url, name)));
    },
  };
}

/** Neither message repeats the URL, because it may hold a password. */
async function inspect(url: string): Promise<Server> {
  if (!CONNECTION_STRING.test(url)) {
    throw new UsageError(
      'DATABASE_URL must look like postgres://user:password@host:5432/database, ' +
        'with any / ? # or @ in the password percent-encoded.',
    );
  }
  try {
    return await withClient(url, async (client) => {
      const { rows } = await client.query<{ server_version: string }>('SHOW server_version');
      return {
        address: `${client.host}:${client.port}`,
        version: rows[0]?.server_version.split(' ')[0] ?? '',
        database: client.database ?? '',
      };
    });
  } catch (error) {
    throw new UsageError(
      `Cannot connect to the Postgres in DATABASE_URL (${messageOf(error)}). ` +
        'Start it or correct the URL, or unset DATABASE_URL to run a private one.',
    );
  }
}

import pg from 'pg';
import { UsageError } from '../usage-error.ts';
import { codeOf } from './errors.ts';

const CONNECT_TIMEOUT_MS = 5_000;
/** Postgres cuts a longer name short without complaint, and two banks could end up in one database. */
const MAX_NAME_BYTES = 63;

const DUPLICATE_DATABASE = '42P04';
const UNIQUE_VIOLATION = '23505';
const INSUFFICIENT_PRIVILEGE = '42501';

/** `URL` is no help here: it refuses `postgres://user@/db?host=/socket/directory`, which Postgres accepts. */
export const CONNECTION_STRING = /^(postgres(?:ql)?:\/\/[^/?#]*)(?:\/[^?#@]*)?(\?.*)?$/;

/** The same server, user and options, with another database. */
export function withDatabase(url: string, name: string): string {
  return url.replace(
    CONNECTION_STRING,
    (_url, server: string, options: string | undefined) => `${server}/${encodeURI(name)}${options ?? ''}`,
  );
}

export async function withClient<T>(url: string, use: (client: pg.Client) => Promise<T>): Promise<T> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  // A lost connection also fails the query in progress, which is where it gets reported.
  client.on('error', () => undefined);
  try {
    await client.connect();
    return await use(client);
  } finally {
    await client.end();
  }
}

/** Creates a database beside the one at `url`, unless it is there already, and returns its address. */
export async function ensureDatabase(url: string, name: string): Promise<string> {
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw new UsageError(`The database name "${name}" is over ${MAX_NAME_BYTES} bytes. Use a shorter one.`);
  }
  await withClient(url, async (client) => {
    // Looking first lets a user without CREATEDB use a database that was made for them.
    const { rowCount } = await client.query('SELECT FROM pg_database WHERE datname = $1', [name]);
    if (rowCount) return;
    try {
      // The default template cannot be copied while anyone is connected to it. Nobody can connect to this one.
      await client.query(`CREATE DATABASE ${pg.escapeIdentifier(name)} TEMPLATE template0`);
    } catch (error) {
      const code = codeOf(error);
      // Another process got there first, or was getting there at the same moment.
      if (code === DUPLICATE_DATABASE || code === UNIQUE_VIOLATION) return;
      if (code !== INSUFFICIENT_PRIVILEGE) throw error;
      const user = pg.escapeIdentifier(client.user ?? '');
      throw new UsageError(
        `The Postgres user ${user} may not create the database "${name}". ` +
          `Have an administrator run: ALTER ROLE ${user} CREATEDB`,
      );
    }
  });
  return withDatabase(url, name);
}

export async function dropDatabase(url: string, name: string): Promise<void> {
  await withClient(url, (client) =>
    client.query(`DROP DATABASE IF EXISTS ${pg.escapeIdentifier(name)} WITH (FORCE)`),
  );
}

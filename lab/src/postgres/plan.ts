import path from 'node:path';
import { UsageError } from '../usage-error.ts';
import { layoutOf } from './layout.ts';
import { type Account, accountFor } from './local/account.ts';
import { findInstallations, type Installation } from './local/installations.ts';
import { OLDEST_MAJOR_VERSION, type PostgresOptions, type PostgresSource, SOURCES } from './postgres.ts';
import { explainRefusal, hasContents, storedVersion } from './stored.ts';

export interface ServerPlan {
  readonly source: 'server';
  readonly url: string;
  readonly throwaway: boolean;
}

export interface LocalPlan {
  readonly source: 'local';
  readonly dataDir?: string;
  readonly installation: Installation;
  readonly account?: Account;
}

export interface EmbeddedPlan {
  readonly source: 'embedded';
  readonly dataDir?: string;
}

export type Plan = ServerPlan | LocalPlan | EmbeddedPlan;

/** Decides where Postgres comes from. It starts nothing and writes nothing. */
export async function choosePlan(options: PostgresOptions, find = findInstallations): Promise<Plan> {
  const env = options.env ?? process.env;
  const dataDir = options.dataDir === undefined ? undefined : path.resolve(options.dataDir);
  const asked = parseSource(options.source ?? env.BCPS_POSTGRES) ?? (env.DATABASE_URL ? 'server' : undefined);

  if (asked === 'server') {
    if (!env.DATABASE_URL) throw new UsageError('To use a Postgres server, set DATABASE_URL to its address.');
    return { source: 'server', url: env.DATABASE_URL, throwaway: dataDir === undefined };
  }

  try {
    const source = asked ?? (dataDir === undefined ? undefined : await storedSource(dataDir));
    if (source === 'embedded') return { source, dataDir };

    const cluster = dataDir === undefined ? undefined : layoutOf(dataDir).cluster;
    const major = cluster === undefined ? undefined : await storedVersion(cluster);
    const account = await accountFor(cluster);
    const installed = await find(env, account);
    const installation = installed.find((candidate) => major === undefined || candidate.major === major);

    if (installation) return { source: 'local', dataDir, installation, account };
    if (source === undefined) return { source: 'embedded', dataDir };
    throw new UsageError(
      cluster === undefined || major === undefined ? NOT_INSTALLED : otherVersion(cluster, major, installed),
    );
  } catch (error) {
    throw dataDir === undefined ? error : explainRefusal(error, dataDir);
  }
}

function parseSource(value: string | undefined): PostgresSource | undefined {
  if (!value) return undefined;
  const source = SOURCES.find((known) => known === value);
  if (!source) throw new UsageError(`BCPS_POSTGRES must be server, local or embedded, not "${value}".`);
  return source;
}

/** Installing or removing Postgres must not make a bank start empty beside its own data. */
async function storedSource(dataDir: string): Promise<'local' | 'embedded' | undefined> {
  const { cluster, pglite } = layoutOf(dataDir);
  const [local, embedded] = await Promise.all([hasContents(cluster), hasContents(pglite)]);
  if (local && embedded) {
    throw new UsageError(
      `${dataDir} holds data from both Postgres and PGlite. Choose with BCPS_POSTGRES=local or embedded.`,
    );
  }
  if (local) return 'local';
  return embedded ? 'embedded' : undefined;
}

const NOT_INSTALLED =
  `Found no Postgres ${OLDEST_MAJOR_VERSION} or later that can be run. ` +
  'Install one and put its bin directory on PATH, or set BCPS_POSTGRES=embedded.';

function otherVersion(cluster: string, major: number, installed: Installation[]): string {
  const found = [...new Set(installed.map(({ version }) => version))].join(', ') || 'none';
  return (
    `${cluster} was written by Postgres ${major}, and only that version can read it (installed: ${found}). ` +
    `Put Postgres ${major} on PATH, or use another data directory. Nothing has been changed.`
  );
}

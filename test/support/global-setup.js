// Starts one Postgres for the whole run. Tests take their databases from it with `freshDatabase`.
import { tsImport } from 'tsx/esm/api';

export default async function globalSetup() {
  const useDocker = !process.env.BCPS_POSTGRES && (await dockerAnswers());
  const postgres = useDocker ? await fromDocker() : await fromLauncher();
  globalThis.testPostgres = postgres;

  // Not DATABASE_URL, which every launcher that a test starts would pick up.
  process.env.TEST_DATABASE_URL = postgres.url ?? '';
  console.error(`\nTests use ${postgres.description}.`);
}

async function dockerAnswers() {
  const { getContainerRuntimeClient } = await import('testcontainers');
  try {
    const { info } = await getContainerRuntimeClient();
    // An engine for Windows containers answers too, but cannot run the image.
    return info.containerRuntime.operatingSystemType === 'linux';
  } catch {
    return false;
  }
}

async function fromDocker() {
  const { PostgreSqlContainer } = await import('@testcontainers/postgresql');
  const container = await new PostgreSqlContainer('postgres:18')
    .withCommand(['postgres', '-c', 'max_connections=300'])
    .start();
  return {
    description: 'postgres:18, through testcontainers',
    url: container.getConnectionUri(),
    stop: () => container.stop(),
  };
}

async function fromLauncher() {
  // jest does not compile the ES modules that a global setup imports.
  const { startPostgres } = await tsImport('../../lab/src/postgres/index.ts', import.meta.url);
  // A DATABASE_URL left in someone's shell is not an invitation. BCPS_POSTGRES=server is.
  const env = process.env.BCPS_POSTGRES ? process.env : { ...process.env, DATABASE_URL: undefined };
  const postgres = await startPostgres({ env });
  return {
    description: `${postgres.description}, through the launcher`,
    // PGlite holds a single database, so there is no server to share and each test starts its own.
    url: postgres.source === 'embedded' ? undefined : await postgres.database('tests'),
    stop: () => postgres.stop(),
  };
}

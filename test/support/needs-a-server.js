// jest lists its test files before the global setup chooses a Postgres, so the choice is foreseen here.
import { tsImport } from 'tsx/esm/api';

/** They hold locks, race transactions or cut connections. PGlite runs one statement at a time. */
const NEED_A_SERVER = [
  'crashes',
  'database',
  'hang-up',
  'hurtful-cases',
  'neighbours',
  'payment-rules',
  'payment-steps',
  'tempting-statements',
].map((name) => `test/bank/${name}.test.ts`);

async function willUsePglite() {
  if (process.env.BCPS_POSTGRES) return process.env.BCPS_POSTGRES === 'embedded';
  const { choosePlan } = await tsImport('../../lab/src/postgres/plan.ts', import.meta.url);
  const { source } = await choosePlan({ env: { ...process.env, DATABASE_URL: undefined } });
  if (source !== 'embedded') return false;

  const { getContainerRuntimeClient } = await import('testcontainers');
  const docker = await getContainerRuntimeClient().catch(() => undefined);
  return docker?.info.containerRuntime.operatingSystemType !== 'linux';
}

/** The test files that cannot run here. It says so if there are any. */
export async function filesToLeaveOut() {
  if (!(await willUsePglite())) return [];
  console.error('PGlite has no concurrency, so these need Postgres or Docker and are left out:');
  for (const file of NEED_A_SERVER) console.error(`  ${file}`);
  return NEED_A_SERVER;
}

import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { choosePlan } from '../lab/src/postgres/plan.ts';

const DATABASE_URL = 'postgres://bank@127.0.0.1/bank';
const LOCAL_16 = { 'postgres/PG_VERSION': '16\n' };
const EMBEDDED = { 'pglite/main/PG_VERSION': '18\n' };

let dataDir;
beforeEach(async () => {
  dataDir = await mkdtemp(path.join(tmpdir(), 'bcps-test-'));
});
afterEach(() => rm(dataDir, { recursive: true }));

async function choose({ source, env = {}, stored = {}, installed = [17, 16] }) {
  for (const [file, text] of Object.entries(stored)) {
    await mkdir(path.dirname(path.join(dataDir, file)), { recursive: true });
    await writeFile(path.join(dataDir, file), text);
  }
  const installations = installed.map((major) => ({ major, version: `${major}.1`, binDir: `/pg${major}` }));
  const plan = await choosePlan({ dataDir, source, env }, async () => installations);
  return plan.source === 'local' ? `local ${plan.installation.major}` : plan.source;
}

test.each([
  ['the option beats the variable', { source: 'local', env: { BCPS_POSTGRES: 'embedded' } }, 'local 17'],
  ['the variable beats DATABASE_URL', { env: { BCPS_POSTGRES: 'embedded', DATABASE_URL } }, 'embedded'],
  ['DATABASE_URL beats stored data', { env: { DATABASE_URL }, stored: LOCAL_16 }, 'server'],
  ['empty variables are unset', { env: { BCPS_POSTGRES: '', DATABASE_URL: '' } }, 'local 17'],
  ['installing Postgres does not hide what PGlite stored', { stored: EMBEDDED }, 'embedded'],
  ['a cluster gets the version that wrote it', { stored: LOCAL_16 }, 'local 16'],
  ['an unfinished cluster binds nobody', { stored: { 'postgres.draft/PG_VERSION': '16' } }, 'local 17'],
  ['a machine without Postgres gets PGlite', { installed: [] }, 'embedded'],
])('%s', async (_name, situation, chosen) => {
  expect(await choose(situation)).toBe(chosen);
});

test.each([
  ['an unknown source', { env: { BCPS_POSTGRES: 'mysql' } }, 'server, local or embedded, not "mysql"'],
  ['a server with no address', { source: 'server' }, 'set DATABASE_URL'],
  ['local with none installed', { source: 'local', installed: [] }, 'Found no Postgres 15 or later'],
  ['a cluster whose Postgres was removed', { stored: LOCAL_16, installed: [] }, 'written by Postgres 16'],
  ['a cluster whose Postgres was upgraded', { stored: LOCAL_16, installed: [17] }, 'installed: 17.1'],
  ['data of both kinds', { stored: { ...LOCAL_16, ...EMBEDDED } }, 'both Postgres and PGlite'],
  ["someone else's files", { stored: { 'postgres/notes.txt': '' } }, 'is not a Postgres cluster'],
  ['a file where a directory belongs', { stored: { postgres: '' } }, 'Cannot keep data in'],
])('%s is refused', async (_name, situation, advice) => {
  await expect(choose(situation)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(advice),
  });
});

import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { UsageError } from '../usage-error.ts';
import { codeOf } from './errors.ts';
import { layoutOf } from './layout.ts';
import { livingProcess } from './living-process.ts';
import { explainRefusal, removeDirectory } from './stored.ts';

/** The holder renews the lock every second, so one this old was left by a keeper that was killed. */
const STALE_MS = 5_000;
/** How long to wait for a dead launcher's keeper to stop Postgres. */
const HANDOVER_MS = 30_000;
/** How long to wait for a launcher that looks alive, as a killed one does until its parent notices. */
const GRACE_MS = 1_000;

export interface Directory {
  readonly path: string;
  readonly throwaway: boolean;
  release(): Promise<void>;
}

/** Takes a data directory for this process alone, or makes a temporary one that `release` removes. */
export async function claimDirectory(dataDir: string | undefined, onLost: () => void): Promise<Directory> {
  if (dataDir === undefined) {
    const temporary = await mkdtemp(path.join(tmpdir(), 'bcps-postgres-'));
    return { path: temporary, throwaway: true, release: () => removeDirectory(temporary) };
  }

  const { launcherPid } = layoutOf(dataDir);
  let lost = false;
  try {
    await mkdir(dataDir, { recursive: true });
    const unlock = await lock(dataDir, () => {
      lost = true;
      console.error(`Stopping Postgres: the lock on ${dataDir} has been removed or taken.`);
      onLost();
    });
    await writeFile(launcherPid, String(process.ppid));
    return {
      path: dataDir,
      throwaway: false,
      async release() {
        if (lost) return;
        await rm(launcherPid, { force: true });
        await unlock();
      },
    };
  } catch (error) {
    throw explainRefusal(error, dataDir);
  }
}

async function lock(dataDir: string, onCompromised: () => void): Promise<() => Promise<void>> {
  const layout = layoutOf(dataDir);
  const options = { lockfilePath: layout.lock, stale: STALE_MS, update: 1_000, onCompromised };
  const began = performance.now();
  for (;;) {
    try {
      return await lockfile.lock(dataDir, options);
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw error;
    }
    // Process ids get reused, so this one only decides how long to wait. It never decides who has the lock.
    const holder = await livingProcess(layout.launcherPid);
    if (performance.now() - began > (holder ? GRACE_MS : HANDOVER_MS)) {
      throw new UsageError(
        `${dataDir} is in use by another launcher${holder ? ` (process ${holder})` : ''}. ` +
          'Stop that one, or use another data directory.',
      );
    }
    await sleep(50);
  }
}

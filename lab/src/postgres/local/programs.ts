import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, fstatSync, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from '../../usage-error.ts';
import type { LocalPlan } from '../plan.ts';
import { programPath } from './installations.ts';

/** Gives the path by which the program can reach a file or directory. */
type Reach = (file: string) => string;

export type RunProgram = (
  program: 'initdb' | 'pg_ctl',
  cluster: string,
  args: (reach: Reach) => string[],
) => Promise<void>;

/** Runs Postgres's programs on a cluster, as the right user. They and the server they start write to `log`. */
export function programRunner({ installation, account }: LocalPlan, log: string): RunProgram {
  return async (program, cluster, args) => {
    const output = openSync(log, 'a', 0o600);
    const logStart = fstatSync(output).size;
    const descriptors = [output, output];

    // The account may be unable to walk down to the file, for instance through /root. On Linux it need not:
    // root opens the file and the program inherits it, so nobody's permissions have to be loosened.
    const reach: Reach = (file) => {
      if (!account || !existsSync('/proc/self/fd')) return file;
      descriptors.push(openSync(file, 'r'));
      return `/proc/self/fd/${descriptors.length}`;
    };

    try {
      // Given as an argument, the cluster's path would be pasted into a shell command by pg_ctl.
      const env = { ...neutralEnvironment(), PGDATA: reach(cluster) };
      const child = spawn(programPath(installation.binDir, program), args(reach), {
        ...account,
        env,
        cwd: path.parse(installation.binDir).root,
        stdio: ['ignore', ...descriptors],
        windowsHide: true,
      });
      await once(child, 'exit');
      if (child.exitCode === 0) return;
    } finally {
      for (const descriptor of new Set(descriptors)) closeSync(descriptor);
    }

    const said = (await readFile(log)).subarray(logStart).toString().trim();
    throw new UsageError(
      `Postgres ${installation.version} failed on ${cluster}:\n${said}\n` +
        'Put that right, or set DATABASE_URL or BCPS_POSTGRES=embedded to use another Postgres.',
    );
  };
}

/** PGPORT and its kin are meant for the user's own Postgres, and a locale may not be installed. */
function neutralEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('PG'));
  return { ...Object.fromEntries(inherited), LC_ALL: 'C', TZ: 'UTC' };
}

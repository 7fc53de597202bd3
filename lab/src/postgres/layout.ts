import path from 'node:path';

export interface Layout {
  readonly cluster: string;
  readonly password: string;
  readonly log: string;
  /** Holds one directory for each bank. */
  readonly pglite: string;
  readonly lock: string;
  readonly launcherPid: string;
}

/** Everything that Postgres keeps in a data directory. The rest of the directory is left alone. */
export function layoutOf(dataDir: string): Layout {
  return {
    cluster: path.join(dataDir, 'postgres'),
    password: path.join(dataDir, 'postgres.password'),
    log: path.join(dataDir, 'postgres.log'),
    pglite: path.join(dataDir, 'pglite'),
    lock: path.join(dataDir, 'postgres.lock'),
    launcherPid: path.join(dataDir, 'postgres.launcher'),
  };
}

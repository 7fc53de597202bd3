export const SOURCES = ['server', 'local', 'embedded'] as const;
export type PostgresSource = (typeof SOURCES)[number];

export const OLDEST_MAJOR_VERSION = 15;

export interface Postgres {
  readonly source: PostgresSource;
  /** For the banner, so it never holds a password. */
  readonly description: string;
  /** The connection string of a bank's own database, which is created if it is missing. */
  database(bank: string): Promise<string>;
  /** Stops a local Postgres with no checkpoint, and resolves once it has recovered on the same port. */
  crash(): Promise<void>;
  /** Says why, if a Postgres of ours ends for good without having been stopped. */
  readonly lost: Promise<Error>;
  stop(): Promise<void>;
}

export interface PostgresOptions {
  /** Where the data is kept between runs. Without it, `stop` leaves nothing behind. */
  dataDir?: string;
  source?: PostgresSource;
  /** Read for BCPS_POSTGRES, DATABASE_URL and PATH. The default is `process.env`. */
  env?: NodeJS.ProcessEnv;
}

/** What each source implements. `startPostgres` adds the checks that they all need. */
export interface Provider {
  readonly description: string;
  database(bank: string): Promise<string>;
  crash?(): Promise<void>;
  readonly lost?: Promise<Error>;
  /** Directories of its own making, which `stop` removes. */
  readonly temporaries?: readonly string[];
  stop(): Promise<void>;
}

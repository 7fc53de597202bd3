import { reasonOf, Unavailable } from '@bcps/defences';
import pg from 'pg';

/** The few failures for which pg gives words and no code. */
const LOST = /Connection terminated|not queryable|timeout expired|timeout exceeded|ENOENT.*PGSQL/;

/** The server is read-only, as an old primary is after a failover, or its database is closed to connections. */
const CLOSED_TO_US = ['25006', '55000'];

export const unreachable = (cause: unknown): Unavailable =>
  new Unavailable('unreachable', { message: (cause as Error).message, cause });

/** Gives a failure of pg's a reason, if it has one that the table of failures does not show. */
export function failureOf(error: unknown): unknown {
  const { message, code = '' } = error as pg.DatabaseError;
  if (CLOSED_TO_US.includes(code)) return unreachable(error);
  const isLost = reasonOf(error) === 'unexpected' && LOST.test(message);
  return isLost ? new Unavailable('connection-lost', { message, cause: error }) : error;
}

/** Postgres itself refused the statement, so it is certain that nothing was committed. */
export function isRolledBack(error: unknown): boolean {
  // By class and not by `severity`, which is translated: 08 and 57P are the errors that end a session.
  return error instanceof pg.DatabaseError && !/^(08|57P)/.test(error.code ?? '');
}

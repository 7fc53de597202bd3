import { reasonOf, Unavailable } from '@bcps/defences';
import pg from 'pg';

/** The few failures for which pg gives words and no code. */
const LOST = /Connection terminated|not queryable|timeout expired|timeout exceeded|ENOENT.*PGSQL/;

/** Gives a failure of pg's a reason, if it has one that the table of failures does not show. */
export function failureOf(error: unknown): unknown {
  const { message } = error as Error;
  const isLost = reasonOf(error) === 'unexpected' && LOST.test(message);
  return isLost ? new Unavailable('connection-lost', { message, cause: error }) : error;
}

/** Postgres itself refused the statement, so it is certain that nothing was committed. */
export function isRolledBack(error: unknown): boolean {
  // By class and not by `severity`, which is translated: 08 and 57P are the errors that end a session.
  return error instanceof pg.DatabaseError && !/^(08|57P)/.test(error.code ?? '');
}

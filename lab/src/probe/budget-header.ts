import type { IncomingHttpHeaders } from 'node:http';
import { DEADLINE_HEADER, MalformedDeadline, readRemainingMs } from '@bcps/deadline';

const GRPC_HEADER = 'grpc-timeout';

/** In Envoy's header 0 means "no limit", so it cannot say that the time is spent. */
export const canSaySpent = (header: string): boolean => header !== 'x-envoy-expected-rq-timeout-ms';

export const writtenBudget = (header: string, ms: number): string =>
  `${Math.floor(ms)}${header === GRPC_HEADER ? 'm' : ''}`;

/** What a call says in the user's header, or else in a well-known one. `Infinity` if nothing can be read. */
export function budgetMsOf(header: string, headers: IncomingHttpHeaders): number {
  const isOwnName = header !== GRPC_HEADER && canSaySpent(header) && headers[header] !== undefined;
  try {
    // A Deadline starts to run down at once, so a budget passed on unchanged would look smaller.
    return readRemainingMs(isOwnName ? { [DEADLINE_HEADER]: headers[header] } : headers);
  } catch (error) {
    if (error instanceof MalformedDeadline) return Infinity;
    throw error;
  }
}

import { MalformedDeadline } from './errors.ts';

export const DEADLINE_HEADER = 'deadline-remaining-ms';
const GRPC_HEADER = 'grpc-timeout';
const ENVOY_HEADER = 'x-envoy-expected-rq-timeout-ms';

/** Node's `request.headers`, whose names are in lower case, or the Fetch API's `Headers`. */
export type HeaderSource =
  Readonly<Record<string, string | readonly string[] | undefined>> | { get(name: string): string | null };

const MAX_HEADER_MS = 10 ** 15 - 1;
const GRPC_UNIT_MS: Readonly<Record<string, number>> = { H: 3.6e6, M: 6e4, S: 1e3, m: 1, u: 1e-3, n: 1e-6 };

function parseMs(text: string, header: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new MalformedDeadline(header, 'a whole number of milliseconds');
  return Number(text);
}

function parseGrpc(text: string, header: string): number {
  const unitMs = /^\d{1,8}[A-Za-z]$/.test(text) ? GRPC_UNIT_MS[text.slice(-1)] : undefined;
  if (!unitMs) throw new MalformedDeadline(header, 'up to 8 digits followed by H, M, S, m, u or n');
  return Number(text.slice(0, -1)) * unitMs;
}

/** Envoy writes 0 for "no timeout". In the other two headers, 0 means that the time is spent. */
const parseEnvoy = (text: string, header: string): number => parseMs(text, header) || Infinity;

function read(headers: HeaderSource, header: string, parse: typeof parseMs): number {
  const value =
    typeof headers.get === 'function'
      ? headers.get(header)
      : (headers as Record<string, string | string[] | undefined>)[header];
  if (value === undefined || value === null) return Infinity;
  // A header that was sent twice arrives as a list, or joined by commas.
  return String(value)
    .split(',')
    .reduce((shortestMs, text) => Math.min(shortestMs, parse(text.trim(), header)), Infinity);
}

/** The shortest time that any header allows, or `Infinity` if none is set. */
export function readRemainingMs(headers: HeaderSource): number {
  return Math.min(
    read(headers, DEADLINE_HEADER, parseMs),
    read(headers, GRPC_HEADER, parseGrpc),
    read(headers, ENVOY_HEADER, parseEnvoy),
  );
}

/** Rounds down, so that a callee is never promised more time than is left. */
export function writeRemainingMs(remainingMs: number): Record<string, string> {
  return remainingMs > MAX_HEADER_MS ? {} : { [DEADLINE_HEADER]: String(Math.floor(remainingMs)) };
}

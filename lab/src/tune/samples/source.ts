import { z } from 'zod';
import { UsageError } from '../../usage-error.ts';

export const MS_PER = { ns: 1e-6, us: 1e-3, ms: 1, s: 1e3 };
export type Unit = keyof typeof MS_PER;

const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);

export const SampleSource = z.strictObject({
  file: z.string().min(1),
  /** Of a CSV file. */
  column: Text.optional(),
  /** Of k6's output, or of a Prometheus scrape. */
  metric: z.string().min(1).optional(),
  /** Keeps the samples that have these columns, tags or labels. */
  where: z.record(z.string(), Text).default({}),
  unit: z.enum(['ns', 'us', 'ms', 's']).optional(),
  decimal: z.enum(['point', 'comma']).optional(),
});

export type SampleSource = z.output<typeof SampleSource>;

export interface Samples {
  /** The column or metric that was read. */
  readonly what: string;
  readonly count: number;
  /** Rows of a share, and the milliseconds within which that share was answered. */
  readonly quantiles: [number, number][];
}

const SPELLINGS: readonly [Unit, RegExp][] = [
  ['ns', /^(ns|nanos|nanoseconds?|nanosegundos)$/],
  ['us', /^(us|[µμ]s|usec|micros|microseconds?|microsegundos)$/],
  ['ms', /^(ms|msec|millis|milliseconds?|milisegundos)$/],
  ['s', /^(s|secs?|seconds?|seg|segundos)$/],
];

export const unitSpelt = (word: string): Unit | undefined =>
  SPELLINGS.find(([, spelling]) => spelling.test(word.toLowerCase()))?.[0];

/** The unit that ends a name such as `latency_ms`, `durationMs` or `Time (s)`. */
export function unitEnding(name: string): Unit | undefined {
  // `Duration(s)` may be a plural, and `requests/s` is no duration.
  if (/\p{L}\(s\)$|\/\s*\p{L}+\W*$/u.test(name)) return undefined;
  // A letter that could not be decoded is still a letter: without its µ, `µs` would be seconds.
  const words = name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\uFFFD]+/gu) ?? [];
  return unitSpelt(words.at(-1) ?? '');
}

/** @throws {UsageError} if neither the file nor the user says, or they disagree */
export function settledUnit({ file, unit }: SampleSource, what: string, stated: Unit | undefined): Unit {
  if (unit && stated && unit !== stated)
    throw new UsageError(`${file}: ${what} is in ${stated}, but latency.unit says ${unit}`);
  const known = unit ?? stated;
  if (known) return known;
  throw new UsageError(`${file}: Nothing says what unit ${what} is in. Set latency.unit to ns, us, ms or s`);
}

export const quoted = (text: string): string => JSON.stringify(text.slice(0, 60));

export const listed = (names: Iterable<string>): string => [...names].slice(0, 20).map(quoted).join(', ');

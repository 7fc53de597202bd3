import path from 'node:path';
import { z } from 'zod';
import { checked, Mistakes, under } from '../files/mistakes.ts';
import { readYamlFile } from '../files/yaml-file.ts';
import { isTree } from '../settings/patch.ts';
import { count, decimal, duration, Share } from '../settings/quantities.ts';
import { Latency } from '../settings/schema.ts';
import { samplesNeededFor } from './confidence.ts';
import { readSamples } from './samples/read-samples.ts';
import { SampleSource } from './samples/source.ts';

const Span = duration(1, 60_000);
const Goal = Share.refine((share) => share > 0 && share < 1, 'Must be above 0% and below 100%');

const listOf = (value: z.ZodType<number>): z.ZodType<number[]> =>
  z
    .array(value)
    .min(1)
    .max(12)
    .transform((values) => [...new Set(values)].sort((a, b) => a - b));

/** Where the 90th percentile lies between the median and a higher one, on a log-normal curve. */
const P90_TOWARDS = { p95: 1.2816 / 1.6449, p99: 1.2816 / 2.3263 };

/** Dashboards show p95 as often as p90, or neither. */
const Percentiles = z
  .strictObject({ p50: Span, p90: Span.optional(), p95: Span.optional(), p99: Span })
  .refine(({ p50, p90 = p50, p95 = p90, p99 }) => p50 <= p90 && p90 <= p95 && p95 <= p99, {
    error: 'Must have p50 ≤ p90 ≤ p95 ≤ p99',
  })
  .transform(({ p50, p90, p95, p99 }) => ({
    p50,
    p90: p90 ?? Math.round(p50 * ((p95 ?? p99) / p50) ** P90_TOWARDS[p95 ? 'p95' : 'p99']),
    p99,
  }));

const TuneFile = z.strictObject(
  {
    rate: decimal(0.05, 100_000),
    slots: count(4, 5_000),
    budget: duration(100, 60_000),
    latency: z.unknown(),
    /** Of the dependency's calls, on an ordinary day. */
    errorRate: Share.default(0),
    goals: z.strictObject({ lost: Goal.default(0.01), held: Goal.default(0.8) }).prefault({}),
    sweep: z
      .strictObject({
        timeouts: listOf(Span).optional(),
        attempts: listOf(count(1, 5)).default([1, 2, 3]),
        bulkheads: listOf(count(1, 5_000)).optional(),
        /** Calls that may wait for the bulkhead. Each holds a slot while it does. */
        queue: count(0, 5_000).default(0),
        /** In each healthy trial. */
        payments: count(30, 15_000).default(900),
      })
      .prefault({}),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'Expected rate, slots, budget and latency' : undefined) },
);

/** A user's own numbers, and what she wants of them. Durations are milliseconds. */
export interface Request extends Omit<z.output<typeof TuneFile>, 'latency'> {
  readonly latency: Latency;
  /** Where the latency was read from, if it came as samples. */
  readonly origin?: string;
}

function latencyIn(value: unknown): Latency | SampleSource {
  if (value === undefined) throw new Mistakes([{ path: [], message: 'Missing' }]);
  if (typeof value === 'string' && /\.[a-z]+$/i.test(value))
    throw new Mistakes([{ path: [], message: `To read samples, write { file: ${value} }` }]);
  if (!isTree(value)) return checked(Latency, value);
  return Object.keys(value).some((key) => key in SampleSource.shape)
    ? checked(SampleSource, value)
    : checked(Percentiles, value);
}

function interpret(value: unknown): Omit<Request, 'latency'> & { latency: Latency | SampleSource } {
  const request = checked(TuneFile, value);
  const { goals, sweep, slots } = request;
  const needed = samplesNeededFor(goals.lost);
  if (sweep.payments < needed) {
    const message = `${sweep.payments} payments cannot show so small a loss: set sweep.payments to at least ${needed}`;
    throw new Mistakes([{ path: ['goals', 'lost'], message }]);
  }
  if (sweep.bulkheads?.some((size) => size >= slots))
    throw new Mistakes([{ path: ['sweep', 'bulkheads'], message: `Each must be below the ${slots} slots` }]);
  return { ...request, latency: under(['latency'], () => latencyIn(request.latency)) };
}

/** A file of samples is looked for beside the file that names it. */
export async function readRequest(file: string): Promise<Request> {
  const { latency, ...request } = await readYamlFile(file, interpret);
  if (typeof latency !== 'object' || !('file' in latency)) return { ...request, latency };
  const beside = path.isAbsolute(latency.file) ? latency.file : path.join(path.dirname(file), latency.file);
  const { quantiles, count, what } = await readSamples({ ...latency, file: beside });
  return { ...request, latency: quantiles, origin: `${count.toLocaleString('en-GB')} samples of ${what}` };
}

import { JITTERS, STRATEGIES } from '@bcps/defences';
import { z } from 'zod';
import { count, decimal, duration, offOr, Share } from './quantities.ts';

export const PRESET_NAMES = ['safe', 'naive', 'high-volume'] as const;
export const CROSSINGS = ['forwarding', 'screening', 'holding', 'validating'] as const;
export const ORDERABLE = ['retry', 'bulkhead', 'breaker', 'timeout'] as const;
export const LATENCY_MODES = ['normal', 'sluggish', 'slow'] as const;

export type PresetName = (typeof PRESET_NAMES)[number];
export type CrossingName = (typeof CROSSINGS)[number];

const MINUTE_MS = 60_000;
const Wait = duration(0, MINUTE_MS);
const Span = duration(1, MINUTE_MS);
const Size = count(1, 10_000);
const Queue = count(0, 10_000);

const defence = <Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>> | false> =>
  offOr(z.strictObject(shape), `its numbers (${Object.keys(shape).join(', ')})`);

const Bulkhead = defence({
  slots: Size,
  queue: Queue,
  maxWait: Wait,
  shrinkAfter: z.union([z.literal(false), Span], 'Expected false or a duration'),
});

const crossingShape = {
  timeout: offOr(Span, 'a duration'),
  retry: defence({
    attempts: count(1, 20),
    strategy: z.enum(STRATEGIES),
    jitter: z.enum(JITTERS),
    delay: Wait,
    maxDelay: Wait,
    minAttempt: Wait,
    budget: defence({ ratio: decimal(0, 20), perSecond: decimal(0, 10_000) }),
    again: z.boolean(),
  }),
  breaker: defence({
    mode: z.enum(['auto', 'disabled', 'forced-open']),
    window: duration(10, 10 * MINUTE_MS),
    minCalls: Size,
    failureRatio: Share,
    slow: Span,
    open: duration(1, 10 * MINUTE_MS),
  }),
  bulkhead: Bulkhead,
  order: z
    .array(z.enum(ORDERABLE))
    .refine(
      (order) => order.length === ORDERABLE.length && new Set(order).size === order.length,
      `Must list each of ${ORDERABLE.join(', ')} once, outermost first`,
    ),
};

/** `assume-valid` takes silence for a clear verdict. It exists to show the harm in that. */
const VerdictFallback = z.literal([true, false, 'assume-valid']);

const Percentiles = z
  .strictObject({ p50: Span, p90: Span, p99: Span })
  .refine(({ p50, p90, p99 }) => p50 <= p90 && p90 <= p99, 'Must have p50 ≤ p90 ≤ p99');

/** Rows of a share of the calls and the time within which that share is answered. */
const Quantiles = z
  .array(z.tuple([Share, Wait], 'Expected a share and a duration, such as [99%, 1s]'))
  .min(2)
  .max(200)
  .refine(
    (rows) => rows.every(([share, ms], row) => rows.slice(0, row).every(([s, t]) => s <= share && t <= ms)),
    'Neither the shares nor the durations may fall from one row to the next',
  );

export const Latency = z.union([z.enum(LATENCY_MODES), Percentiles, Quantiles, Wait], {
  error: 'Expected normal, sluggish, slow, a duration, {p50, p90, p99}, or rows of [share, duration]',
});

const Faults = z.strictObject({
  latency: Latency,
  errorRate: Share,
  /** Each replica fails this many calls, counted from when it is set. */
  failNext: count(0, 1_000_000),
  /** What `errorRate` and `failNext` answer with. */
  status: count(400, 599),
  retryAfter: Wait,
  lostReplyRate: Share,
  resetRate: Share,
  outage: z.boolean(),
  capacity: defence({ workers: Size, queue: Queue }),
  databaseLatency: Wait,
});

export const Seed = count(0, 2 ** 32 - 1);

/** Everything that the lab can change. Durations come out as milliseconds. */
export const Settings = z.strictObject({
  preset: z.enum(PRESET_NAMES),
  seed: Seed,
  /** The payments a second that the numbers are meant for. It sends nothing: `bcps check` does its sums with it. */
  sizedFor: z.strictObject({ rate: decimal(0.01, 1_000_000) }),
  deadline: z.boolean(),
  idempotency: z.boolean(),
  reversals: z.boolean(),
  terminal: z.strictObject({ timeout: Span, attempts: count(1, 20), repeatAfter: offOr(Span, 'a duration') }),
  gateway: z.strictObject({
    rateLimit: defence({ perSecond: decimal(0.001, 1_000_000), burst: count(1, 1_000_000) }),
    shedding: defence({ maxInFlight: Size, minRemaining: Wait }),
  }),
  tarjetas: z.strictObject({ slots: Size, bulkhead: Bulkhead }),
  cuentas: z.strictObject({
    holdTtl: duration(1, 30 * 24 * 60 * MINUTE_MS),
    reconciler: z.strictObject({
      tries: count(1, 100),
      firstWait: duration(1, 60 * MINUTE_MS),
      maxWait: duration(1, 60 * MINUTE_MS),
      perSecond: decimal(1, 200),
    }),
  }),
  forwarding: z.strictObject({
    ...crossingShape,
    fallback: z.literal(
      false,
      'Must be false: the gateway has no state, so it has no answer of its own to give',
    ),
  }),
  screening: z.strictObject({ ...crossingShape, fallback: VerdictFallback }),
  holding: z.strictObject({ ...crossingShape, fallback: z.boolean() }),
  validating: z.strictObject({ ...crossingShape, fallback: VerdictFallback }),
  faults: z.strictObject({
    'tpv-gateway': Faults.refine(({ databaseLatency }) => databaseLatency === 0, {
      path: ['databaseLatency'],
      error: 'The gateway has no database',
    }),
    tarjetas: Faults,
    antifraude: Faults,
    cuentas: Faults,
  }),
});

export type Settings = z.output<typeof Settings>;
export type Latency = z.output<typeof Latency>;
export type Faults = z.output<typeof Faults>;
export type CrossingSettings = Settings[CrossingName];

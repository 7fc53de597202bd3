import { z } from 'zod';
import { Bound, count, decimal, duration } from '../settings/quantities.ts';

const MAX_LESSON_MS = 10 * 60_000;
export const MAX_ARRIVALS = 20_000;

const Instant = duration(0, MAX_LESSON_MS);
const Slug = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,39}$/, 'Must be up to 40 lowercase letters, digits and hyphens');
const Prose = z.string().trim().min(1).max(1_000);
/** Checked by applying it, so that a mistake is reported against the settings that it would really meet. */
const Patch = z.record(z.string(), z.unknown(), 'Expected settings, as keys and values');

/** One group of callers: `count` of them at one instant, or a `rate` a second from one time until another. */
const Stream = z
  .strictObject({
    who: Slug,
    does: z.enum(['pay', 'block', 'transfer']).default('pay'),
    at: Instant.optional(),
    count: count(1, 2_000).optional(),
    rate: decimal(0.01, 1_000).optional(),
    from: Instant.optional(),
    until: Instant.optional(),
    spacing: z.enum(['even', 'random']).default('even'),
    amountCents: count(1, 100_000_00).default(25_00),
    terminals: count(1, 1_000).default(10),
    to: z.enum(['friend', 'mule']).default('friend'),
  })
  .superRefine(({ at, count, rate, from, until }, context) => {
    const isBurst = at !== undefined && [rate, from, until].every((value) => value === undefined);
    const isSteady = rate !== undefined && until !== undefined && at === undefined && count === undefined;
    if (!isBurst && !isSteady)
      context.addIssue('Give either `at` (and `count`), or `rate` and `until` (and `from`)');
    if (isSteady && until <= (from ?? 0))
      context.addIssue({ code: 'custom', path: ['until'], message: 'Must be after `from`' });
  });

const Expectation = z.union(
  [
    Bound.transform((value) => ({ min: value, max: value })),
    z
      .strictObject({ min: Bound.optional(), max: Bound.optional() })
      .refine(({ min, max }) => (min ?? max) !== undefined && (min ?? -Infinity) <= (max ?? Infinity), {
        error: 'Give a `min`, a `max`, or a `min` no greater than the `max`',
      }),
  ],
  'Expected a number, or {min, max}',
);

const Expectations = z
  .record(z.string(), Expectation)
  .refine((checks) => Object.keys(checks).length > 0, 'Expect something');

const Arm = z.strictObject({
  name: Slug,
  /** `broken` shows the harm and `fixed` the cure. `cost` shows the price of the cure, and `other` a variant. */
  role: z.enum(['broken', 'fixed', 'cost', 'other']),
  label: z.string().trim().min(1).max(40).optional(),
  settings: Patch.default({}),
  /** Leaves out the lesson's timeline, to show a defence against a healthy bank. */
  healthy: z.boolean().default(false),
  expect: Expectations,
});

/** For the console. `labels` goes from the English label of an arm or a row to the Spanish one. */
const Translation = z.strictObject({
  title: Prose,
  question: Prose,
  why: Prose.optional(),
  cost: Prose.optional(),
  labels: z.record(z.string(), z.string().trim().min(1).max(80)).default({}),
});

export const Lesson = z.strictObject(
  {
    id: Slug,
    title: Prose,
    question: Prose,
    why: Prose.optional(),
    cost: Prose.optional(),
    /** What every arm starts from, as a patch to `safe`. */
    settings: Patch.default({}),
    traffic: z.array(Stream).min(1).max(20),
    timeline: z
      .array(z.strictObject({ at: Instant, set: Patch }))
      .max(50)
      .default([]),
    /** The longest that the bank is given to finish its work after the last caller, before the audit. */
    settle: duration(0, 120_000).default(10_000),
    /** The fewest calls from which a share or a percentile may be judged. */
    minSamples: count(1, MAX_ARRIVALS).default(20),
    /** The rows of the comparison, as measure and label. By default, everything that an arm expects. */
    show: z.record(z.string(), z.string().trim().min(1).max(60)).optional(),
    arms: z.array(Arm).min(2).max(4),
    /** For the console: the row that an attendee predicts. By default, the first. */
    predict: z.string().optional(),
    /** For the console: the outcomes that any cure must reach. By default, all that the fixed arm expects. */
    cure: Expectations.optional(),
    es: Translation.optional(),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'Expected a lesson, as keys and values' : undefined) },
);

export type Lesson = z.output<typeof Lesson>;
export type Arm = Lesson['arms'][number];
export type Stream = Lesson['traffic'][number];

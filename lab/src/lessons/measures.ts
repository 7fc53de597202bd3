import type { Observation } from '../../../k6/lib/play.ts';
import { FINDING_NAMES, type Audit } from '../bank/audit.ts';
import { CROSSINGS } from '../settings/schema.ts';
import { peakWithin, percentile, sum } from '../statistics.ts';
import type { Spell } from './idle-faults.ts';
import type { Cast } from './plan.ts';
import type { LaneTotals, Recorder } from './recorder.ts';
import type { Lesson, Stream } from './schema.ts';

/** One call of the run, as its caller saw it. */
export interface Call extends Omit<Observation, 'index'> {
  readonly who: string;
  readonly does: Stream['does'];
  readonly atMs: number;
  /** Of the payment or transfer. */
  readonly id: string | undefined;
  /** The faults that hit it, each as `service:fault`. */
  readonly faults: readonly string[];
}

/** Everything that a run has to show. */
export interface Evidence {
  readonly calls: readonly Call[];
  readonly recorder: Recorder;
  readonly audit: Audit;
  readonly cast: Cast;
  /** How the transfers stand in Postgres at the end. */
  readonly transfers: readonly { accountId: string; status: string; count: number }[];
  /** How each of the run's accounts stands in Postgres at the end. */
  readonly accounts: readonly { accountId: string; holds: number; heldCents: number; paidCents: number }[];
  /** The arm's own settings, and then those after each step of the timeline. */
  readonly spells: readonly Spell[];
  /** Somebody else changed the settings during the run. */
  readonly wasDisturbed: boolean;
}

export interface Measurement {
  /** Nothing, if there was nothing to measure. */
  readonly value: number | undefined;
  /** For a share or a percentile, how many calls it rests on. */
  readonly samples?: number;
}

type Measures<Subject> = Record<
  string,
  (subject: Subject, evidence: Evidence) => Measurement | number | undefined
>;

export const RESERVED_NAMES: readonly string[] = [
  'payments',
  'slots',
  'antifraude',
  'gateway',
  'audit',
  ...CROSSINGS,
];

const PEAK_WITHIN_MS = 500;

const ratio = (part: number, whole: number): Measurement => ({
  value: whole ? part / whole : undefined,
  samples: whole,
});
const having = (calls: readonly Call[], ...statuses: string[]): Call[] =>
  calls.filter((call) => statuses.includes(call.status));
const durationsOf = (calls: readonly Call[]): number[] => calls.map(({ durationMs }) => durationMs);
const timeAt = (calls: readonly Call[], share: number): Measurement => ({
  value: percentile(durationsOf(calls), share),
  samples: calls.length,
});
const paymentsOf = ({ calls }: Evidence): Call[] => calls.filter(({ does }) => does === 'pay');
const owns = ({ cast }: Evidence, calls: readonly Call[], accountId: string): boolean =>
  [...new Set(calls.map(({ who }) => who))].some((who) =>
    cast.get(who)?.some((each) => each.accountId === accountId),
  );

const inTheBooks =
  (column: 'holds' | 'heldCents' | 'paidCents') =>
  (calls: readonly Call[], evidence: Evidence): number =>
    sum(
      evidence.accounts.filter((each) => owns(evidence, calls, each.accountId)).map((each) => each[column]),
    );

/** From the first of these calls until the last. They are in order of time. */
const spanMsOf = (calls: readonly Call[]): number => (calls.at(-1)?.atMs ?? 0) - (calls[0]?.atMs ?? 0);

function whileSending(calls: readonly Call[], instantsMs: readonly number[]): number[] {
  const fromMs = calls[0]?.atMs ?? 0;
  return instantsMs.filter((atMs) => fromMs <= atMs && atMs < fromMs + spanMsOf(calls));
}

/** Counted until the last approval too, or the work still queued at the end would pass for capacity. */
function goodputOf(calls: readonly Call[]): Measurement {
  const approved = having(calls, 'approved');
  const fromMs = calls[0]?.atMs ?? 0;
  const spanMs = Math.max(
    spanMsOf(calls),
    ...approved.map(({ atMs, durationMs }) => atMs + durationMs - fromMs),
  );
  return { ...ratio(approved.length, spanMs / 1_000), samples: calls.length };
}

const antifraudeCallsDuring = (calls: readonly Call[], { recorder }: Evidence): number[] =>
  whileSending(calls, recorder.lane('judging').attemptsAtMs);

const OF_ANY_CALLS: Measures<readonly Call[]> = {
  sent: (calls) => calls.length,
  failed: (calls) => having(calls, 'failed').length,
  attempts: (calls) => sum(calls.map(({ attempts }) => attempts)),
  faultHits: (calls) => sum(calls.map(({ faults }) => faults.length)),
  minMs: (calls) => percentile(durationsOf(calls), 0),
  p50Ms: (calls) => timeAt(calls, 0.5),
  p99Ms: (calls) => timeAt(calls, 0.99),
  maxMs: (calls) => percentile(durationsOf(calls), 1),
};

const endingAs =
  (status: string) =>
  (calls: readonly Call[], evidence: Evidence): number =>
    sum(
      evidence.transfers
        .filter((each) => each.status === status && owns(evidence, calls, each.accountId))
        .map(({ count }) => count),
    );

const OF_STREAMS: Record<Stream['does'], Measures<readonly Call[]>> = {
  pay: {
    ...OF_ANY_CALLS,
    approved: (calls) => having(calls, 'approved').length,
    declined: (calls) => having(calls, 'declined').length,
    approvedShare: (calls) => ratio(having(calls, 'approved').length, calls.length),
    lostShare: (calls) => ratio(calls.length - having(calls, 'approved').length, calls.length),
    approvedPerSecond: goodputOf,
    antifraudeLoad: (calls, evidence) =>
      ratio(
        antifraudeCallsDuring(calls, evidence).length,
        whileSending(
          calls,
          paymentsOf(evidence).map(({ atMs }) => atMs),
        ).length,
      ),
    antifraudePeak: (calls, evidence) =>
      spanMsOf(calls) > 0 ? peakWithin(antifraudeCallsDuring(calls, evidence), PEAK_WITHIN_MS) : undefined,
    holds: inTheBooks('holds'),
    heldCents: inTheBooks('heldCents'),
    orphanedCents: (calls, evidence) =>
      sum(
        evidence.audit.orphansByAccount
          .filter(({ accountId }) => owns(evidence, calls, accountId))
          .map(({ cents }) => cents),
      ),
  },
  block: { ...OF_ANY_CALLS, blocked: (calls) => having(calls, 'done').length },
  transfer: {
    ...OF_ANY_CALLS,
    toldPending: (calls) => having(calls, 'pending').length,
    completed: endingAs('completed'),
    rejected: endingAs('rejected'),
    pending: endingAs('pending'),
    needsReview: endingAs('needs-review'),
    heldCents: inTheBooks('heldCents'),
    paidCents: inTheBooks('paidCents'),
  },
};

const times = (event: string) => (lane: LaneTotals) => lane.events[event] ?? 0;

const OF_CROSSINGS: Measures<LaneTotals> = {
  calls: ({ calls }) => calls,
  attempts: ({ attempts }) => attempts,
  retries: times('retrying'),
  budgetRefusals: times('gave-up.budget'),
  timeouts: times('timed-out'),
  bulkheadRefusals: times('refused.bulkhead'),
  breakerRefusals: times('refused.breaker'),
  breakerOpened: times('breaker.open'),
  breakerHalfOpened: times('breaker.half-open'),
  breakerClosed: times('breaker.closed'),
  timeToOpenMs: ({ firstAtMs }, { spells }) =>
    firstAtMs['breaker.open'] && firstAtMs['breaker.open'] - (spells[1]?.fromMs ?? 0),
};

const OF_THE_BANK: Measures<Recorder> = {
  'slots.peakBusy': ({ peakBusy }) => peakBusy,
  'slots.peakQueued': ({ samples }) => Math.max(0, ...samples.map(({ slots }) => slots.queued)),
  'slots.abandonedMs': ({ abandonedMs }) => abandonedMs,
  'gateway.rateLimited': (recorder) => times('refused.rateLimit')(recorder.lane('accepting')),
  'gateway.reversals': (recorder) => recorder.lane('accepting-reversals').calls,
  'gateway.shed': (recorder) => times('refused.shedding')(recorder.lane('accepting')),
  'antifraude.calls': (recorder) => recorder.lane('judging').calls,
  'antifraude.callsPerPayment': (recorder, evidence) =>
    ratio(recorder.lane('judging').calls, paymentsOf(evidence).length),
  'antifraude.peakPer100Ms': (recorder) => peakWithin(recorder.lane('judging').attemptsAtMs, 100),
};

function measuresOf({
  traffic,
}: Pick<Lesson, 'traffic'>): [string, (evidence: Evidence) => Measurement | number | undefined][] {
  function about<Subject>(
    prefix: string,
    measures: Measures<Subject>,
    subjectOf: (evidence: Evidence) => Subject,
  ): ReturnType<typeof measuresOf> {
    return Object.entries(measures).map(([name, measure]) => [
      prefix + name,
      (evidence) => measure(subjectOf(evidence), evidence),
    ]);
  }
  return [
    ...traffic.flatMap(({ who, does }) =>
      about(`${who}.`, OF_STREAMS[does], ({ calls }) => calls.filter((call) => call.who === who)),
    ),
    ...about('payments.', OF_STREAMS.pay, paymentsOf),
    ...CROSSINGS.flatMap((name) => about(`${name}.`, OF_CROSSINGS, ({ recorder }) => recorder.lane(name))),
    ...about('', OF_THE_BANK, ({ recorder }) => recorder),
    ...FINDING_NAMES.flatMap((name) =>
      about<Audit>(
        'audit.',
        { [name]: (audit) => audit[name].count, [`${name}Cents`]: (audit) => audit[name].cents },
        ({ audit }) => audit,
      ),
    ),
    ['audit.findings', ({ audit }) => sum(FINDING_NAMES.map((name) => audit[name].count))],
  ];
}

export const measureNamesOf = (lesson: Lesson): string[] => measuresOf(lesson).map(([name]) => name);

export function measure(lesson: Lesson, evidence: Evidence): Map<string, Measurement> {
  return new Map(
    measuresOf(lesson).map(([name, take]) => {
      const taken = take(evidence);
      return [name, typeof taken === 'object' ? taken : { value: taken }];
    }),
  );
}

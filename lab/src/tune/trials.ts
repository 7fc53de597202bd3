import { worstCaseMs } from '../check/worst-case.ts';
import type { ArmResult } from '../lessons/judge.ts';
import { applyPatch } from '../settings/patch.ts';
import type { Settings } from '../settings/schema.ts';
import { percentile } from '../statistics.ts';
import type { Tally } from './confidence.ts';
import type { Request } from './request.ts';
import { faster, fullSizeOf, scaled, speedOf, TRIAL_RATE } from './scale.ts';

/** Some seconds of traffic on one bank. */
export interface Trial {
  readonly settings: Settings;
  readonly durationMs: number;
  /** A second, for each operation. */
  readonly rates: Partial<Record<'pay' | 'block' | 'transfer', number>>;
  /** The share of its calls that the machine may disturb before the trial proves nothing. */
  readonly tolerance: number;
}

export type Outcome = Pick<ArmResult, 'measures' | 'samples' | 'calls'>;
export type Run = (trial: Trial) => Promise<Outcome>;

export interface WhenHealthy {
  readonly lost: Tally;
  /** Attempts that the timeout ended. */
  readonly cutOff: Tally;
  readonly auditFindings: number;
}

export interface WhenHung {
  /** Of her pool. */
  readonly slotsHeld: number;
  /** Attempts that the caller's deadline had to end, because their own timeout came too late. */
  readonly overran: number;
  readonly blocksFailed: number;
  readonly auditFindings: number;
}

export type Timings = Record<
  'pay' | 'block' | 'transfer',
  { p50Ms: number | undefined; p99Ms: number | undefined }
>;

const SUCCESSES = ['approved', 'done', 'completed'];
const NEVER_MS = 60_000;
const LONGEST_HANG_MS = 5_000;

const counted = ({ measures }: Outcome, name: string): number => measures[name] ?? 0;
const lengthOf = ({ sweep }: Request): number => (1_000 * sweep.payments) / TRIAL_RATE;

/** An ordinary day. What a timeout cuts off does not depend on the size, so the size is whatever gives most payments. */
export async function tryHealthy(run: Run, request: Request, settings: Settings): Promise<WhenHealthy> {
  const speed = speedOf(request);
  const outcome = await run({
    settings: scaled(settings, { speed, size: fullSizeOf(request, speed) }),
    durationMs: lengthOf(request),
    rates: { pay: TRIAL_RATE },
    tolerance: request.goals.lost,
  });
  const sent = counted(outcome, 'pay.sent');
  return {
    lost: { count: sent - counted(outcome, 'pay.approved'), of: sent },
    cutOff: { count: counted(outcome, 'screening.timeouts'), of: counted(outcome, 'screening.attempts') },
    auditFindings: counted(outcome, 'audit.findings'),
  };
}

/**
 * The payments that a bulkhead refuses on an ordinary day. A bigger pool rides out chance bursts better, so this
 * trial must not grow hers. It gets its payments by hurrying the arrivals and the dependency instead.
 */
export async function tryCrowding(run: Run, request: Request, settings: Settings): Promise<number> {
  const speed = speedOf(request);
  const size = Math.min(1, fullSizeOf(request, speed));
  const hurry = fullSizeOf(request, speed) / size;
  const base = scaled(settings, { speed, size });
  const { bulkhead } = base.screening;
  const outcome = await run({
    settings: applyPatch(base, {
      screening: { bulkhead: bulkhead && { maxWait: bulkhead.maxWait / hurry } },
      faults: { antifraude: { latency: faster(base.faults.antifraude.latency, hurry) } },
    }),
    durationMs: lengthOf(request),
    rates: { pay: TRIAL_RATE },
    tolerance: request.goals.lost,
  });
  return counted(outcome, 'screening.bulkheadRefusals');
}

/** The dependency takes every call and answers none, while cards are being blocked. The pool is never grown. */
export async function tryHung(run: Run, request: Request, settings: Settings): Promise<WhenHung> {
  const waitMs = Math.min(request.budget, worstCaseMs(settings.screening.timeout, settings.screening.retry));
  const speed = Math.max(speedOf(request), waitMs / LONGEST_HANG_MS);
  const size = Math.min(1, fullSizeOf(request, speed));
  const hung = applyPatch(scaled(settings, { speed, size }), {
    faults: { antifraude: { latency: NEVER_MS, errorRate: 0 } },
  });
  // The slots go on filling until the first payment gives up.
  const durationMs = Math.round(waitMs / speed) + 2_000;
  const outcome = await run({
    settings: hung,
    durationMs,
    rates: { pay: Math.max(0.01, request.rate * speed * size), block: 2 },
    // Nothing is answered anyway, so only gross delay matters.
    tolerance: 0.5,
  });
  const busy = outcome.samples
    .filter(({ atMs }) => atMs <= durationMs)
    .map(({ slots }) => slots.working + slots.abandoned);
  // Not the very peak, which one pause of the machine can set.
  const held = Math.round(((percentile(busy, 0.9) ?? 0) * request.slots) / hung.tarjetas.slots);
  const { bulkhead } = settings.screening;
  return {
    // Slots beyond the compartment are recording a refusal, at the speed of this machine and not of hers.
    slotsHeld: Math.min(held, bulkhead ? bulkhead.slots + bulkhead.queue : Infinity),
    overran: counted(outcome, 'screening.attempts') - counted(outcome, 'screening.timeouts'),
    blocksFailed: counted(outcome, 'block.failed'),
    auditFindings: counted(outcome, 'audit.findings'),
  };
}

/** How long each operation takes to succeed on an ordinary day, in real time. A percentile of too few calls is left out. */
export async function timeOperations(run: Run, request: Request, settings: Settings): Promise<Timings> {
  const size = fullSizeOf(request, 1);
  const roomy = scaled(settings, { speed: 1, size: Math.max(1, size) });
  const { calls } = await run({
    settings: roomy,
    durationMs: lengthOf(request),
    rates: { pay: TRIAL_RATE, block: TRIAL_RATE / 5, transfer: TRIAL_RATE / 5 },
    tolerance: request.goals.lost,
  });
  const of = (operation: string): Timings['pay'] => {
    const durations = calls
      .filter(({ does, status }) => does === operation && SUCCESSES.includes(status))
      .map(({ durationMs }) => durationMs);
    const at = (share: number, needed: number): number | undefined =>
      durations.length < needed ? undefined : percentile(durations, share);
    return { p50Ms: at(0.5, 20), p99Ms: at(0.99, 100) };
  };
  return { pay: of('pay'), block: of('block'), transfer: of('transfer') };
}

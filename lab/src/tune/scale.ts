import { percentilesOf } from '../host/latency.ts';
import { applyPatch } from '../settings/patch.ts';
import { PRESETS } from '../settings/presets.ts';
import type { Latency, Settings } from '../settings/schema.ts';
import { quantilesOf, spreadOf } from './quantiles.ts';
import type { Request } from './request.ts';

/** Payments a second on one bank. Four banks at this rate leave two cores time to spare. */
export const TRIAL_RATE = 50;

/** On the lab's clock. What the bank keeps back for its hold would eat up a shorter budget, and hide her window. */
const LEAST_BUDGET_MS = 2_000;

/** How a trial differs from her system. Neither factor changes the share of the slots that is in use on average. */
export interface Scale {
  /** Multiplies the rate, the pool and the bulkheads. */
  readonly size: number;
  /** How much faster the clock runs: it multiplies the rate, and divides every duration. */
  readonly speed: number;
}

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));

/**
 * Real time where possible. But the lab's own few milliseconds would swamp a p99 far below 250 ms, and one far above
 * a second would make trials slow. Heavy traffic is slowed down, within those bounds, before it is made smaller.
 */
export function speedOf({ rate, latency, budget }: Request): number {
  const p99 = clamp(percentilesOf(latency).p99, 1, budget);
  return Math.min(budget / LEAST_BUDGET_MS, clamp(Math.min(1, TRIAL_RATE / rate), p99 / 1_000, p99 / 250));
}

/** The size at which a trial at this speed has `TRIAL_RATE`. */
export const fullSizeOf = ({ rate }: Request, speed: number): number => TRIAL_RATE / (rate * speed);

/** A mode is a distribution that cannot be stretched by name, so it is sampled into a table first. */
const tableOf = (latency: Latency): [number, number][] =>
  Array.isArray(latency) ? latency : quantilesOf(spreadOf(latency));

export const faster = (latency: Latency, speed: number): Latency =>
  speed === 1 ? latency : tableOf(latency).map(([share, ms]) => [share, Math.min(60_000, ms / speed)]);

/** The settings as a trial runs them. Cuentas is not her dependency, so the call to it keeps its usual times. */
export function scaled(settings: Settings, { size, speed }: Scale): Settings {
  const span = (ms: number): number => clamp(ms / speed, 1, 60_000);
  const many = (slots: number): number => (slots === 0 ? 0 : clamp(Math.round(slots * size), 1, 10_000));
  const compartment = (bulkhead: Settings['tarjetas']['bulkhead']): object | false =>
    bulkhead && { slots: many(bulkhead.slots), queue: many(bulkhead.queue), maxWait: span(bulkhead.maxWait) };
  const crossing = ({ timeout, retry, breaker, bulkhead }: Settings['screening' | 'forwarding']): object => ({
    timeout: timeout && span(timeout),
    retry: retry && {
      delay: span(retry.delay),
      maxDelay: span(retry.maxDelay),
      minAttempt: span(retry.minAttempt),
      budget: retry.budget && { perSecond: Math.min(10_000, retry.budget.perSecond * size * speed) },
    },
    breaker: breaker && {
      window: clamp(breaker.window / speed, 10, 600_000),
      slow: span(breaker.slow),
      open: span(breaker.open),
    },
    bulkhead: compartment(bulkhead),
  });

  const { terminal, tarjetas, forwarding, screening, holding, faults } = settings;
  // Her caller waits longer than the lab can. The trial is stricter than it need be, and never laxer.
  const patienceMs = span(terminal.timeout);
  return applyPatch(settings, {
    terminal: { timeout: patienceMs },
    gateway: { shedding: { maxInFlight: 10_000 } },
    tarjetas: { slots: Math.max(2, many(tarjetas.slots)), bulkhead: compartment(tarjetas.bulkhead) },
    forwarding: { ...crossing(forwarding), timeout: 0.96 * patienceMs, bulkhead: { slots: 10_000 } },
    screening: crossing(screening),
    holding: { ...PRESETS.safe.holding, bulkhead: compartment(holding.bulkhead) },
    faults: { antifraude: { latency: faster(faults.antifraude.latency, speed) } },
  });
}

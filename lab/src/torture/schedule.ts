import type { Hazard } from './hazards.ts';
import type { Tally } from './tally.ts';

export interface Length {
  /** The load goes on until both have been reached. Either may be 0. */
  readonly payments: number;
  readonly durationMs: number;
}

export interface Schedule {
  /** The time that hazards keep. */
  readonly clockMs: () => number;
  readonly isOver: () => boolean;
}

const MS_A_PAYMENT = 1.5;
/** Long enough for the first of every hazard. */
const MIN_SPAN_MS = 8_000;
/** For a hazard that has not yet found anything to hit. */
const MAX_OVERTIME_MS = 10_000;

/** A run of so many payments keeps time by them, so a slow machine and a fast one meet the same hazards. */
export function scheduleOf(
  { payments, durationMs }: Length,
  hazards: readonly Hazard[],
  tally: Tally,
): Schedule {
  const startMs = Date.now();
  const spanMs = Math.max(durationMs, payments * MS_A_PAYMENT, MIN_SPAN_MS);
  const shareOf = (done: number, wanted: number): number => (done >= wanted ? 1 : done / wanted);
  const progress = (): number =>
    Math.min(shareOf(tally.payments, payments), shareOf(Date.now() - startMs, durationMs));
  let endedAtMs: number | undefined;
  return {
    clockMs: () => progress() * spanMs,
    isOver() {
      if (progress() < 1) return false;
      endedAtMs ??= Date.now();
      return hazards.every((hazard) => tally[hazard] > 0) || Date.now() > endedAtMs + MAX_OVERTIME_MS;
    },
  };
}

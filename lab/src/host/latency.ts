import { normalFrom } from '../chance.ts';
import type { Faults } from '../settings/schema.ts';

const NORMAL_MS = 80;
const SLOW_MS = 8_000;
const MAX_MS = 60_000;

/** Where the 90th and 99th percentiles lie on a normal distribution. */
const Z90 = 1.2816;
const Z99 = 2.3263;

/** Between two rows the calls are spread evenly. Beyond the first and the last, they take that row's time. */
export function quantileMsOf(rows: readonly (readonly [number, number])[], share: number): number {
  const next = rows.findIndex(([upTo]) => upTo >= share);
  const [toShare, toMs] = rows.at(next) ?? [0, 0];
  const [fromShare, fromMs] = rows[next - 1] ?? [toShare, toMs];
  if (fromShare === toShare) return toMs;
  return fromMs + ((toMs - fromMs) * (share - fromShare)) / (toShare - fromShare);
}

/** As stated, which for a mode is in round figures. */
export function percentilesOf(latency: Faults['latency']): { p50: number; p90: number; p99: number } {
  if (latency === 'sluggish') return { p50: 150, p90: 300, p99: 1_000 };
  const at = (share: number): number => latencyMsOf(latency, () => share);
  return typeof latency === 'object' && 'p50' in latency
    ? latency
    : { p50: at(0.5), p90: at(0.9), p99: at(0.99) };
}

/** How long one call takes. `chance` gives a different seeded number for each name. */
export function latencyMsOf(latency: Faults['latency'], chance: (name: string) => number): number {
  if (typeof latency === 'number') return latency;
  if (latency === 'normal') return NORMAL_MS;
  if (latency === 'slow') return SLOW_MS;
  if (Array.isArray(latency)) return quantileMsOf(latency, chance('quantile'));

  const z = normalFrom(chance('radius'), chance('angle'));
  // A median of 150 ms, a tenth over 300 ms and a hundredth over 1 s. No one log-normal has all three.
  if (latency === 'sluggish') return (chance('tail') < 0.02 ? 1_000 : 148) * Math.exp(0.5 * z);

  // Two log-normal pieces that meet at the p90, so that all three percentiles come out as given.
  const { p50, p90, p99 } = latency;
  return Math.min(
    MAX_MS,
    z < Z90 ? p50 * (p90 / p50) ** (z / Z90) : p90 * (p99 / p90) ** ((z - Z90) / (Z99 - Z90)),
  );
}

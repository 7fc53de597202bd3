import { latencyMsOf } from '../host/latency.ts';
import type { Latency } from '../settings/schema.ts';

const steps = (from: number, step: number, length: number): number[] =>
  Array.from({ length }, (_, index) => Number((from + index * step).toFixed(4)));

/** Ever closer together towards the tail, which is what a timeout cuts. */
const SHARES = [...steps(0, 0.05, 18), ...steps(0.9, 0.01, 9), ...steps(0.99, 0.001, 10), 0.9995, 0.9999, 1];

/** Rows of a share, and the value within which that share lies, by nearest rank. */
export function quantilesOf(values: readonly number[]): [number, number][] {
  const sorted = Float64Array.from(values).sort();
  // Without the nudge, 0.07 × 100 would be just over 7, and rank 8.
  return SHARES.map((share) => [
    share,
    sorted[Math.max(0, Math.ceil(share * sorted.length - 1e-6) - 1)] ?? 0,
  ]);
}

/** Multiples of these cover 0 to 1 more evenly than random numbers would, and independently of each other. */
const STRIDES = [2, 3, 5].map(Math.sqrt);

/** Many calls' worth of a latency, in its true proportions. */
export function spreadOf(latency: Latency): number[] {
  return Array.from({ length: 10_000 }, (_, call) => {
    let drawn = 0;
    return latencyMsOf(latency, () => ((call + 1) * (STRIDES[drawn++] ?? 0)) % 1);
  });
}

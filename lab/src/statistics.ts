export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** By nearest rank, so the result is always a value that was measured. Nothing, if there are none. */
export function percentile(values: readonly number[], share: number): number | undefined {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil(share * values.length) - 1)];
}

/** The most instants that fall within any one stretch of this length. */
export function peakWithin(instants: readonly number[], length: number): number {
  const sorted = Float64Array.from(instants).sort();
  let peak = 0;
  let first = 0;
  sorted.forEach((instant, last) => {
    while (instant - (sorted[first] ?? instant) >= length) first++;
    peak = Math.max(peak, last - first + 1);
  });
  return peak;
}

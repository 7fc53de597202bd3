import { percentile } from '../../lab/src/statistics.ts';

export interface Figure {
  readonly measure: string;
  readonly value: string;
  readonly target?: string;
  readonly isMet?: boolean;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5) ?? NaN;

const digits = (value: number): string => value.toLocaleString('en-GB', { maximumSignificantDigits: 3 });

/** The median, and in brackets the least and the greatest. */
export function spread(values: readonly number[], unit: string): string {
  const range = values.length > 1 ? ` (${digits(Math.min(...values))}–${digits(Math.max(...values))})` : '';
  return `${digits(median(values))}${unit}${range}`;
}

/** Round by round, so that whatever slowed the machine in one round cancels out. */
export const ratios = (these: readonly number[], those: readonly number[]): number[] =>
  these.map((value, round) => value / (those[round] ?? NaN));

export const percents = (shares: readonly number[]): number[] => shares.map((share) => share * 100);

/** Measures each contender in turn, round after round. */
export async function alternate<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(contenders) as Name[];
  const results = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  for (let round = 0; round < rounds; round++) {
    for (const name of round % 2 === 0 ? names : names.toReversed())
      results[name].push(await contenders[name]());
  }
  return results;
}

export async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

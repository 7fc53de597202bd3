/** So many out of so many. */
export interface Tally {
  readonly count: number;
  readonly of: number;
}

/** Each bound is one-sided. */
export const SURE = { '95%': 1.645, '99.5%': 2.576 };

export const shareOf = ({ count, of }: Tally): number => (of === 0 ? 0 : count / of);

/** Wilson's bounds on the true share. Unlike the textbook interval, they hold up when the count is 0. */
export function boundsOf(tally: Tally, z = SURE['95%']): { low: number; high: number } {
  const { of } = tally;
  if (of === 0) return { low: 0, high: 1 };
  const share = shareOf(tally);
  const centre = share + z ** 2 / (2 * of);
  const spread = z * Math.sqrt((share * (1 - share)) / of + (z / (2 * of)) ** 2);
  const scale = 1 + z ** 2 / of;
  return { low: Math.max(0, (centre - spread) / scale), high: Math.min(1, (centre + spread) / scale) };
}

/** With fewer, not even a run that loses nothing shows that the loss is within this share. */
export const samplesNeededFor = (share: number): number =>
  Math.ceil((SURE['95%'] ** 2 * (1 - share)) / share);

const grouped = (value: number, decimals: number): string =>
  value.toLocaleString('en-GB', { maximumFractionDigits: decimals });

export const formatEuros = (cents: number): string =>
  `${(cents / 100).toLocaleString('en-GB', { minimumFractionDigits: cents % 100 === 0 ? 0 : 2 })} €`;

export const formatMs = (ms: number): string =>
  ms < 1_000 ? `${grouped(ms, 0)} ms` : `${grouped(ms / 1_000, 1)} s`;

/** A measure's name ends in its unit. */
export function formatMeasure(name: string, value: number | null | undefined): string {
  if (value === null || value === undefined) return '–';
  if (name.endsWith('Cents')) return formatEuros(value);
  if (/(?<!Per\d+)Ms$/.test(name)) return formatMs(value);
  return name.endsWith('Share') ? `${grouped(value * 100, 1)}%` : grouped(value, 2);
}

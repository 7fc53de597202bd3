import { percent } from '../check/finding.ts';
import { mostHeldOf, type Assessed } from './assess.ts';
import { shareOf } from './confidence.ts';
import type { Request } from './request.ts';

const WIDTH = 56;
/** The top of each band, in multiples of the goal. */
const BANDS = [100, 30, 10, 3, 1, 0.3, 0];

/** Capitals are safe. The alphabet holds the default sweep, and a longer one goes round again. */
export function letterOf({ verdict }: Assessed, index: number): string {
  return String.fromCharCode((verdict === 'safe' ? 65 : 97) + (index % 26));
}

/** Good payments lost on an ordinary day, against slots held while the dependency hangs. Both goals are drawn. */
export function chartOf(request: Request, tried: readonly Assessed[]): string {
  const { goals, slots } = request;
  const columnOf = (held: number): number => Math.round((WIDTH * Math.min(held, slots)) / slots);
  const limit = columnOf(mostHeldOf(request)) + 1;
  const tops = [1, ...BANDS.map((times) => times * goals.lost).filter((top) => top < 1)];
  const blank = (fill: string, cross: string): string[] =>
    Array.from({ length: WIDTH + 2 }, (_, column) => (column === limit ? cross : fill));

  const lines = tops.flatMap((top, band) => {
    const points = tried.flatMap((each, index) => {
      const lost = each.healthy ? shareOf(each.healthy.lost) : Infinity;
      const isHere = each.hung && lost <= top && lost > (tops[band + 1] ?? -1);
      return isHere ? [{ letter: letterOf(each, index), column: columnOf(each.hung.slotsHeld) }] : [];
    });
    // Points that fall together are stacked, so that each stays true to its slots.
    const rows = [blank(' ', '┊')];
    for (const { letter, column } of points) {
      const row = rows.find((each) => !/\w/.test(each[column] ?? '')) ?? blank(' ', '┊');
      if (!rows.includes(row)) rows.push(row);
      row[column] = letter;
    }
    const label = top === 0 ? 'none' : `≤ ${percent(top)}`;
    return [
      ...(top === goals.lost ? [`${'goal'.padStart(9)} ┤${blank('┈', '┼').join('')}`] : []),
      ...rows.map(
        (row, index) => `${(index === 0 ? label : '').padStart(9)} ${index === 0 ? '┤' : '│'}${row.join('')}`,
      ),
    ];
  });
  const axis = '0'.padEnd(limit - 1) + String(mostHeldOf(request)).padEnd(WIDTH - limit) + ` ${slots}`;
  return [
    '  Good payments lost',
    ...lines.map((line) => line.trimEnd()),
    `${' '.repeat(10)}└${blank('─', '┴').join('')}`,
    `${' '.repeat(11)}${axis}`,
    `${' '.repeat(11)}Slots held while the dependency hangs`,
  ].join('\n');
}

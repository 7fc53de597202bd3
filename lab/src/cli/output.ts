import { isatty } from 'node:tty';
import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';

/** Left to itself, picocolors also colours a pipe whenever CI is set. */
export const colours = picocolors.createColors(isatty(1) && picocolors.isColorSupported);

export const print = (text = ''): void => void process.stdout.write(`${text}\n`);
export const printJson = (value: unknown): void => print(JSON.stringify(value));

/** Progress and asides go to standard error, so that standard output is only ever the result. */
export const mention = (text: string): void => void process.stderr.write(`${text}\n`);

/** A user's text, such as a lesson's title, must not be able to move the cursor. */
export const plain = (text: string): string => text.replace(/\p{Cc}+/gu, ' ');

const widthOf = (text: string): number => stripVTControlCharacters(text).length;

/** The first column is aligned left and the others right. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  const padded = (cell: string, column: number): string => {
    const gap = ' '.repeat((widths[column] ?? 0) - widthOf(cell));
    return column === 0 ? cell + gap : gap + cell;
  };
  return rows.map((row) => `  ${row.map(padded).join('   ')}`.trimEnd()).join('\n');
}

export const paragraph = (text: string): string =>
  (plain(text).match(/\S.{0,86}(?=\s|$)|\S+/g) ?? []).map((line) => `  ${line}`).join('\n');

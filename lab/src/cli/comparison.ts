import { formatMeasure } from '../formats.ts';
import type { Verdict } from '../lessons/judge.ts';
import type { LessonResult } from '../lessons/run-lesson.ts';
import { complaintsOf } from '../reports/run-record.ts';
import { colours, paragraph, plain, table } from './output.ts';

const VERDICTS: Record<Verdict, string> = {
  held: colours.green('✓ The lesson held.'),
  failed: colours.red('✗ The lesson did not hold.'),
  invalid: colours.yellow('? The run was invalid, and proves nothing.'),
};

/** The arms side by side, then why, then the verdict. */
export function comparisonOf({ rows, arms, why, cost, verdict, errors }: LessonResult): string {
  const figures = table([
    ['', ...arms.map(({ role }) => colours.dim(role === 'other' ? '' : role))],
    ['', ...arms.map(({ label }) => colours.bold(plain(label)))],
    ...rows.map(({ measure, label }) => [
      plain(label),
      ...arms.map(({ measures }) => formatMeasure(measure, measures[measure])),
    ]),
  ]);
  // The explanation is of what should have happened, so it is given only if that did.
  const prose =
    verdict === 'held'
      ? [why && `Why: ${why}`, cost && `Cost: ${cost}`]
      : [...errors, ...arms.flatMap(complaintsOf)];
  return [
    figures,
    '',
    ...prose.flatMap((text) => (text ? [paragraph(text)] : [])),
    `  ${VERDICTS[verdict]}`,
  ].join('\n');
}

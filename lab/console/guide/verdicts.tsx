import type { VNode } from 'preact';
import type { ArmView, ExerciseView, LessonCard } from '../../src/console/messages.ts';
import { useWords } from '../lab.ts';
import type { Words } from '../words.ts';

export function labelIn({ es }: LessonCard, label: string, { t }: Words): string {
  return t(label, label === 'Your cure' ? 'Tu remedio' : (es?.labels[label] ?? label));
}

/** The judge words a bound as "at most 499". Here it gets its unit and its language. */
function boundInWords(measure: string, expected: string, words: Words): string {
  const spanish = expected
    .replace('at most', 'como mucho')
    .replace('at least', 'al menos')
    .replace('exactly', 'justo')
    .replace(' to ', ' a ');
  return words.t(expected, spanish).replace(/[\d.]+/g, (bound) => words.measure(measure, Number(bound)));
}

function Status({ arm, isRunning }: { arm: ArmView; isRunning: boolean }): VNode {
  const { t } = useWords();
  if (!arm.verdict) {
    if (!isRunning) return <small>{t('not run', 'sin ejecutar')}</small>;
    return (
      <small>
        <progress aria-label={t('Progress', 'Progreso')} value={arm.progress} />{' '}
        {arm.bank ?? t('waiting', 'en espera')}
      </small>
    );
  }
  const text = {
    held: t('✓ as the lesson expects', '✓ como espera la lección'),
    failed: t('✕ not as the lesson expects', '✕ no es lo que espera la lección'),
    invalid: t('▲ proves nothing', '▲ no demuestra nada'),
  };
  return <small class={arm.verdict}>{text[arm.verdict]}</small>;
}

/** What each arm measured, side by side. A cure also shows every bound that it was held to. */
export function Verdicts({ lesson, exercise }: { lesson: LessonCard; exercise: ExerciseView }): VNode {
  const words = useWords();
  const { arms, kind, isRunning } = exercise;
  const isShown = (arm: ArmView, measure: string): boolean =>
    arm.checks?.some((check) => check.measure === measure && (kind === 'cure' || !check.isMet)) ?? false;
  const measures = new Set([
    ...(kind === 'run' ? lesson.rows.map(({ measure }) => measure) : []),
    ...arms.flatMap(
      (arm) => arm.checks?.map(({ measure }) => measure).filter((each) => isShown(arm, each)) ?? [],
    ),
  ]);
  const labelOf = (measure: string): string => {
    if (measure === 'audit.findings')
      return words.t('Findings in the money audit', 'Hallazgos de la auditoría');
    return labelIn(lesson, lesson.rows.find((row) => row.measure === measure)?.label ?? measure, words);
  };
  return (
    <div class="verdicts">
      <table>
        <thead>
          <tr>
            <td />
            {arms.map((arm) => (
              <th key={arm.label} scope="col">
                {labelIn(lesson, arm.label, words)}
                <Status arm={arm} isRunning={isRunning} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...measures].map((measure) => (
            <tr key={measure} class={kind === 'run' && measure === lesson.wager.measure ? 'wager' : ''}>
              <th scope="row">{labelOf(measure)}</th>
              {arms.map((arm) => {
                const check = isShown(arm, measure) && arm.checks?.find((each) => each.measure === measure);
                return (
                  <td key={arm.label}>
                    {words.measure(measure, arm.measures?.[measure])}
                    {check && (
                      <small class={check.isMet ? 'held' : 'failed'}>
                        {check.isMet ? ' ✓ ' : ' ✕ '}
                        {boundInWords(measure, check.expected, words)}
                      </small>
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      {arms.flatMap(({ label, invalidBecause = [] }) =>
        invalidBecause.map((reason) => (
          <p key={label + reason} class="invalid">
            ▲ {labelIn(lesson, label, words)}: <span lang="en">{reason}</span>
          </p>
        )),
      )}
    </div>
  );
}

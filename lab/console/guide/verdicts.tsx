import type { VNode } from 'preact';
import type { ArmView, ExerciseView, LessonCard } from '../../src/console/messages.ts';
import { useWords } from '../lab.ts';
import type { Phrase, Words } from '../words.ts';
import { labelIn, measureIn } from './labels.ts';

/** An arm holds when it does what the lesson expects, which for a broken one is harm. That must not look green. */
const WHEN_HELD: Readonly<Record<ArmView['role'], readonly [tone: string, ...Phrase]>> = {
  broken: ['failed', '✕ breaks, as expected', '✕ se rompe, como se esperaba'],
  fixed: ['held', '✓ cured', '✓ curado'],
  cost: ['', 'what the cure costs', 'lo que cuesta el remedio'],
  other: ['', 'for comparison', 'para comparar'],
};

/** The judge words a bound as "at most 499". Here it gets its unit and its language. */
function boundInWords(measure: string, expected: string, words: Words): string {
  const spanish = expected
    .replace('at most', 'como mucho')
    .replace('at least', 'al menos')
    .replace('exactly', 'justo')
    .replace(' to ', ' a ');
  return words.t(expected, spanish).replace(/[\d.]+/g, (bound) => words.measure(measure, Number(bound)));
}

function Status({
  arm,
  exercise: { kind, isRunning },
}: {
  arm: ArmView;
  exercise: ExerciseView;
}): VNode | null {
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
  if (arm.verdict === 'invalid')
    return <small class="invalid">{t('▲ proves nothing', '▲ no demuestra nada')}</small>;
  if (kind === 'cure') return null;
  if (arm.verdict === 'failed')
    return (
      <small class="invalid">{t('▲ not what the lesson expects', '▲ no es lo que espera la lección')}</small>
    );
  const [tone, ...phrase] = WHEN_HELD[arm.role];
  return <small class={tone}>{t(...phrase)}</small>;
}

/** What each arm measured, side by side. A cure also shows every bound that it was held to. */
export function Verdicts({ lesson, exercise }: { lesson: LessonCard; exercise: ExerciseView }): VNode {
  const words = useWords();
  const { arms, kind } = exercise;
  const isShown = (arm: ArmView, measure: string): boolean =>
    arm.checks?.some((check) => check.measure === measure && (kind === 'cure' || !check.isMet)) ?? false;
  const measures = new Set([
    ...(kind === 'run' ? lesson.rows.map(({ measure }) => measure) : []),
    ...arms.flatMap(
      (arm) => arm.checks?.map(({ measure }) => measure).filter((each) => isShown(arm, each)) ?? [],
    ),
  ]);
  return (
    <div class="verdicts">
      <table>
        <thead>
          <tr>
            <td />
            {arms.map((arm) => (
              <th key={arm.label} scope="col">
                {labelIn(lesson, arm.label, words)}
                <Status arm={arm} exercise={exercise} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...measures].map((measure) => (
            <tr key={measure} class={kind === 'run' && measure === lesson.wager.measure ? 'wager' : ''}>
              <th scope="row">{measureIn(lesson, measure, words)}</th>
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

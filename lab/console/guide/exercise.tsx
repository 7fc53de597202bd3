import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ExerciseView, LessonCard, Setup } from '../../src/console/messages.ts';
import { Action } from '../controls/inputs.tsx';
import { Settings } from '../controls/setting.tsx';
import { useLab, useWords } from '../lab.ts';
import { labelIn } from './labels.ts';
import { Verdicts } from './verdicts.tsx';

const EXERCISE = '/api/console/exercise';
const ALIKE = -1;

/** The arm that measured more of what was predicted, or `ALIKE` if they are within a tenth. */
function higherArmOf({ wager }: LessonCard, { arms }: ExerciseView): number | undefined {
  const valid = wager.arms.map((index) => (arms[index]?.verdict === 'invalid' ? undefined : arms[index]));
  const [first, second] = valid.map((arm) => arm?.measures?.[wager.measure]);
  if (typeof first !== 'number' || typeof second !== 'number') return undefined;
  if (Math.abs(first - second) <= Math.max(first, second) / 10) return ALIKE;
  return wager.arms[first > second ? 0 : 1];
}

function Prediction({ lesson, run }: { lesson: LessonCard; run: ExerciseView | undefined }): VNode {
  const words = useWords();
  const { t } = words;
  const [guess, setGuess] = useState<number>();
  const answer = run && !run.isRunning ? higherArmOf(lesson, run) : undefined;
  const nameOf = (arm: number): string =>
    arm === ALIKE
      ? t('About the same', 'Más o menos igual')
      : labelIn(lesson, lesson.arms[arm]?.label ?? '', words);
  return (
    <fieldset disabled={answer !== undefined && guess !== undefined}>
      <legend>
        <b>{labelIn(lesson, lesson.wager.label, words)}</b>
        {t(': where will it be higher?', ': ¿dónde será mayor?')}
      </legend>
      {[...lesson.wager.arms, ALIKE].map((arm) => (
        <label key={arm} class="choice">
          <input type="radio" name="guess" checked={guess === arm} onChange={() => setGuess(arm)} />
          {nameOf(arm)}
        </label>
      ))}
      <p role="status" class={guess === answer ? 'held' : 'failed'}>
        {answer !== undefined &&
          guess !== undefined &&
          (guess === answer
            ? t('✓ You were right.', '✓ Has acertado.')
            : `${t('✕ It was', '✕ Era')}: ${nameOf(answer)}.`)}
      </p>
    </fieldset>
  );
}

function CureVerdict({ cure }: { cure: ExerciseView | undefined }): VNode {
  const { t } = useWords();
  const verdict = cure?.isRunning === false ? cure.arms[0]?.verdict : undefined;
  const text = {
    held: t('✓ Cured.', '✓ Curado.'),
    failed: t('✕ Not cured yet.', '✕ Aún no está curado.'),
    invalid: t('▲ Check it again.', '▲ Compruébalo otra vez.'),
  };
  return (
    <p role="status" class={`cure ${verdict ?? ''}`}>
      {verdict && text[verdict]}
    </p>
  );
}

/** One lesson as an exercise: predict, run, and then cure the broken bank. */
export function Exercise({ lesson, setup }: { lesson: LessonCard; setup: Setup }): VNode {
  const lab = useLab();
  const { t, language } = useWords();
  const { title, question, why, cost } = (language === 'es' ? lesson.es : undefined) ?? lesson;
  // The lab has one exercise at a time, and the run should still be there after a cure has been checked.
  const seen = useRef<{ run?: ExerciseView; cure?: ExerciseView }>({}).current;
  if (setup.exercise?.lesson === lesson.id) seen[setup.exercise.kind] = setup.exercise;
  const [clearedId, clear] = useState<number>();
  const { run } = seen;
  const cure = seen.cure?.id === clearedId ? undefined : seen.cure;
  // A cure puts the run away, or the switches that it needs would be below a laptop's fold.
  const [isCuring, setCuring] = useState(false);
  const playing = setup.exercise?.isRunning && setup.exercise.lesson === lesson.id && setup.exercise.kind;
  useEffect(() => {
    if (playing) setCuring(playing === 'cure');
  }, [playing]);
  const [main] = setup.banks;
  const take = (step: string) => () => lab.order('POST', EXERCISE, { lesson: lesson.id, step });
  const breakTheBank = async (): Promise<void> => {
    if (!(await take('break')())) return;
    clear(seen.cure?.id);
    setCuring(true);
  };
  const stop = (
    <Action isAlwaysOpen does={() => lab.order('DELETE', EXERCISE)}>
      {t('Stop', 'Parar')}
    </Action>
  );
  const number = lab.lessons.value.indexOf(lesson) + 1;
  const hasRun = run?.isRunning === false && run.arms.some(({ measures }) => measures);
  return (
    <section class="exercise" aria-labelledby="lesson-title">
      <div class="question">
        {/* The title gives the answer away. */}
        <h2 id="lesson-title">{hasRun ? title : `${t('Lesson', 'Lección')} ${number}: ${lesson.id}`}</h2>
        <p>{question}</p>
        <div hidden={isCuring}>
          <h3>
            <span class="number">1</span> {t('Predict', 'Predice')}
          </h3>
          <Prediction lesson={lesson} run={run} />
        </div>
      </div>
      <div hidden={isCuring}>
        <h3>
          <span class="number">2</span> {t('Run', 'Ejecuta')}
          <Action class={hasRun ? '' : 'primary'} does={take('run')}>
            {t('Run the lesson', 'Ejecutar la lección')}
          </Action>
          {setup.exercise?.isRunning && setup.exercise !== cure && stop}
        </h3>
        {run ? (
          <Verdicts lesson={lesson} exercise={run} />
        ) : (
          <p class="hint">
            {t(
              'The lab plays the same traffic against each set of defences, on the banks below, and then audits the money.',
              'El laboratorio lanza el mismo tráfico contra cada juego de defensas, en los bancos de abajo, y luego audita el dinero.',
            )}
          </p>
        )}
      </div>
      {lesson.canBeCured && main && (
        <div>
          <h3>
            <span class="number">3</span> {t('Cure it yourself', 'Cúralo tú')}
            {(isCuring || cure) && (
              <button class="quiet" onClick={() => setCuring(!isCuring)}>
                {isCuring
                  ? t('Back to the run', 'Volver a la ejecución')
                  : t('Back to my cure', 'Volver a mi remedio')}
              </button>
            )}
          </h3>
          <p class="hint">
            {t(
              `Break ${main.name}, change its defences below, and have them checked. The check always brings the lesson’s own fault.`,
              `Rompe ${main.name}, cambia abajo sus defensas y compruébalas. La comprobación siempre trae la avería de la lección.`,
            )}
          </p>
          <div class="row">
            <Action class={hasRun && !isCuring ? 'primary' : ''} does={breakTheBank}>
              {t('Break the bank', 'Romper el banco')}
            </Action>
            <Action class={isCuring ? 'primary' : ''} does={take('check')}>
              {t('Check my cure', 'Comprobar mi remedio')}
            </Action>
            {cure?.isRunning && stop}
          </div>
          <Settings paths={lesson.faults} settings={main.settings} />
        </div>
      )}
      <div hidden={!isCuring}>
        <CureVerdict cure={cure} />
        {cure ? (
          <Verdicts lesson={lesson} exercise={cure} />
        ) : (
          <p class="hint">
            {t(
              'The check looks only at outcomes. Any defence that reaches them is a cure.',
              'La comprobación solo mira los resultados. Vale cualquier defensa que los consiga.',
            )}
          </p>
        )}
      </div>
      {hasRun && (
        <div class="moral" hidden={isCuring}>
          {why && (
            <p>
              <b>{t('Why. ', 'Por qué. ')}</b>
              {why}
            </p>
          )}
          {cost && (
            <p>
              <b>{t('What it costs. ', 'Lo que cuesta. ')}</b>
              {cost}
            </p>
          )}
        </div>
      )}
    </section>
  );
}

import type { VNode } from 'preact';
import type { Setup } from '../../src/console/messages.ts';
import type { Faults } from '../../src/settings/schema.ts';
import { LinkButton } from '../guide/set-up-link.tsx';
import { useLab, useWords } from '../lab.ts';
import type { Phrase } from '../words.ts';
import { Action, Field } from './inputs.tsx';

export const MOODS = {
  normal: { name: ['Normal', 'Normal'], set: { latency: 'normal', outage: false } },
  sluggish: { name: ['Sluggish', 'Perezoso'], set: { latency: 'sluggish', outage: false } },
  slow: { name: ['Slow', 'Lento'], set: { latency: 'slow', outage: false } },
  down: { name: ['Down', 'Caído'], set: { latency: 'normal', outage: true } },
} as const satisfies Record<string, { name: Phrase; set: Partial<Faults> }>;

/** Nothing, if Antifraude has been given a latency of someone's own. */
export function moodOf({ outage, latency }: Faults): keyof typeof MOODS | undefined {
  if (outage) return 'down';
  if (latency === 0) return 'normal';
  return typeof latency === 'string' ? latency : undefined;
}

function Weather({ setup: { traffic, banks } }: { setup: Setup }): VNode {
  const lab = useLab();
  const { t } = useWords();
  return (
    <>
      <div class="tool">
        <Action class="traffic" does={() => lab.setTraffic({ isOn: !traffic.isOn })}>
          {traffic.isOn ? t('Stop traffic', 'Parar tráfico') : t('Start traffic', 'Iniciar tráfico')}
        </Action>
        <Field
          name={t('Payments a second', 'Pagos por segundo')}
          text={String(traffic.rate)}
          onChange={(rate) => lab.setTraffic({ rate })}
        />
        <span aria-hidden="true">/s</span>
      </div>
      <div class="tool" role="group" aria-label="Antifraude">
        <b>Antifraude</b>
        <div class="segments">
          {Object.entries(MOODS).map(([mood, { name, set }]) => (
            <Action
              key={mood}
              class={mood}
              isPressed={banks.every(({ settings }) => moodOf(settings.faults.antifraude) === mood)}
              does={() => lab.patch({ faults: { antifraude: set } })}
            >
              {t(name[0], name[1])}
            </Action>
          ))}
        </div>
      </div>
      <Action isAlwaysOpen does={() => lab.reset()}>
        {t('Reset', 'Reiniciar')}
      </Action>
    </>
  );
}

export function Toolbar(): VNode {
  const lab = useLab();
  const { t, language } = useWords();
  const setup = lab.setup.value;
  const other = language === 'en' ? 'es' : 'en';
  const translate = (): void => localStorage.setItem('language', (lab.language.value = other));
  return (
    <header class="toolbar">
      <h1>
        <img src="icon.svg" alt="" />
        BCPS Bank
      </h1>
      {lab.hello.value?.canControl === false && <b class="watching">{t('Watching only', 'Solo mirar')}</b>}
      {setup && <Weather setup={setup} />}
      <div class="tool last">
        {setup && (
          <select
            aria-label={t('Lesson', 'Lección')}
            value={lab.lesson.value?.id ?? ''}
            onChange={({ currentTarget }) => (lab.lessonId.value = currentTarget.value)}
          >
            <option value="">{t('The story, or a lesson…', 'Historia o lección…')}</option>
            {lab.lessons.value.map(({ id }, index) => (
              <option key={id} value={id}>
                {index + 1}. {id}
              </option>
            ))}
          </select>
        )}
        {setup && <LinkButton setup={setup} />}
        <button lang={other} onClick={translate}>
          {t('Español', 'English')}
        </button>
      </div>
    </header>
  );
}

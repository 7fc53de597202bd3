import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { differences } from '../../src/console/differences.ts';
import type { BankSetup } from '../../src/console/messages.ts';
import type { PresetName, Settings as Values } from '../../src/settings/schema.ts';
import { useLab, useWords } from '../lab.ts';
import { Action } from './inputs.tsx';
import { isGroup, valueAt } from './keys.ts';
import { Setting, Settings } from './setting.tsx';

const OF_THE_STORY = ['screening.timeout', 'deadline', 'reversals', 'tarjetas.bulkhead', 'screening.breaker'];
const PLACES = [
  'terminal',
  'gateway',
  'forwarding',
  'tarjetas',
  'screening',
  'holding',
  'cuentas',
  'validating',
];
/** The lab takes only one value for each of these. */
const FIXED = ['forwarding.fallback', 'faults.tpv-gateway.databaseLatency'];

function pathsUnder(settings: Values, places: readonly string[]): string[] {
  return places
    .flatMap((place) => {
      const group = valueAt(settings, place);
      return Object.keys(isGroup(group) ? group : {}).map((key) => `${place}.${key}`);
    })
    .filter((path) => !FIXED.includes(path));
}

function Presets({ bank: { name, settings } }: { bank: BankSetup }): VNode {
  const lab = useLab();
  const { t } = useWords();
  const presets = lab.hello.value?.presets;
  // A preset would clear the faults, and twins must keep the same ones. Only a healthy latency follows it.
  const choose = async (preset: PresetName): Promise<void> => {
    const isDone = await lab.patch({ preset, faults: settings.faults }, name);
    const [usual, now] = [settings.preset, preset].map((each) => presets?.[each].faults.antifraude.latency);
    if (isDone && usual !== now && settings.faults.antifraude.latency === usual)
      await lab.patch({ faults: { antifraude: { latency: now } } });
  };
  const names: [PresetName, string][] = [
    ['naive', t('Naive', 'Ingenuo')],
    ['safe', t('Safe', 'Seguro')],
    ['high-volume', t('High volume', 'Gran volumen')],
  ];
  return (
    <div class="segments" role="group" aria-label={t('Presets', 'Perfiles')}>
      {names.map(([preset, label]) => (
        <Action
          key={preset}
          isPressed={differences(presets?.[preset], settings).every(([key]) => /^(faults\.|seed)/.test(key))}
          does={() => choose(preset)}
        >
          {label}
        </Action>
      ))}
    </div>
  );
}

/** A finding puts settings in backticks. */
const withCode = (text: string): (string | VNode)[] =>
  text.split('`').map((part, index) => (index % 2 === 0 ? part : <code key={index}>{part}</code>));

function Findings({ bank: { findings } }: { bank: BankSetup }): VNode {
  const lab = useLab();
  const { t } = useWords();
  if (findings.length === 0)
    return <p>{t('The sums find nothing wrong.', 'Las cuentas no revelan ningún problema.')}</p>;
  return (
    <ul class="findings">
      {findings.map(({ rule, key, severity, arithmetic, suggestion, lesson, es }) => (
        <li key={rule + key} class={severity}>
          <b>{severity === 'error' ? '✕ Error' : t('▲ Warning', '▲ Aviso')}</b> <code>{key}</code>{' '}
          {withCode(t(arithmetic, es.arithmetic))} <b>{withCode(t(suggestion, es.suggestion))}</b>{' '}
          <a href={`#lesson=${lesson}`} onClick={() => scrollTo(0, 0)}>
            {t('Lesson', 'Lección')} {lab.lessons.value.findIndex(({ id }) => id === lesson) + 1}: {lesson}
          </a>
        </li>
      ))}
    </ul>
  );
}

/** The few switches that matter now, and the rest folded away. */
export function Defences({ bank }: { bank: BankSetup }): VNode {
  const { t } = useWords();
  const lesson = useLab().lesson.value;
  const [unfolded, unfold] = useState('');
  const { name, settings, findings } = bank;
  const folds = Object.entries({
    defences: t('All defences', 'Todas las defensas'),
    faults: t('Faults', 'Averías'),
    findings: `${findings.length > 0 ? '▲' : '✓'} ${t('Findings', 'Avisos')}: ${findings.length}`,
  });
  const faulty = Object.keys(settings.faults).map((service) => `faults.${service}`);
  return (
    <div class="defences">
      <div class="few">
        {lesson ? (
          <Settings paths={lesson.defences} settings={settings} bank={name} />
        ) : (
          OF_THE_STORY.map((path) => (
            <Setting key={path} path={path} settings={settings} bank={name} isBrief />
          ))
        )}
      </div>
      <div class="folds">
        <Presets bank={bank} />
        {folds.map(([fold, label]) => (
          <button
            key={fold}
            class="fold"
            aria-expanded={fold === unfolded}
            onClick={() => unfold(fold === unfolded ? '' : fold)}
          >
            {label}
          </button>
        ))}
      </div>
      {unfolded && (
        <div class="unfolded">
          {unfolded === 'findings' && <Findings bank={bank} />}
          {unfolded === 'defences' && (
            <Settings
              paths={['deadline', 'idempotency', 'reversals', ...pathsUnder(settings, PLACES)]}
              settings={settings}
              bank={name}
            />
          )}
          {unfolded === 'faults' && (
            <>
              <p>
                {t('A fault strikes every bank alike.', 'Una avería afecta por igual a todos los bancos.')}
              </p>
              <Settings paths={pathsUnder(settings, faulty)} settings={settings} />
            </>
          )}
        </div>
      )}
    </div>
  );
}

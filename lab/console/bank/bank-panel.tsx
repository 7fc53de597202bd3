import type { VNode } from 'preact';
import type { BankFrame, BankSetup } from '../../src/console/messages.ts';
import { Defences } from '../controls/defences.tsx';
import { countDefences } from '../controls/keys.ts';
import { labelIn } from '../guide/labels.ts';
import { useLab, useWords } from '../lab.ts';
import type { Words } from '../words.ts';
import { Charts } from './charts.tsx';
import { Payments } from './payments.tsx';
import { Phones } from './phones.tsx';
import { Route } from './route.tsx';

const SIGNS = { good: '✓', strained: '▲', bad: '✕', idle: '○' };

/** The worst thing that is true of a bank, in a few words. */
function healthOf(frame: BankFrame, { t }: Words): [keyof typeof SIGNS, string] {
  const { replicas, slots, ledger, hops, approvedPerSecond, unapprovedPerSecond } = frame;
  const [down] = Object.entries(replicas).find(([, count]) => count === 0) ?? [];
  if (down) return ['bad', t(`${down} is down`, `${down} está caído`)];
  if (slots.working + slots.abandoned >= slots.size && slots.queued > 0)
    return ['bad', t('Jammed: no slot is free', 'Atascado: sin plazas')];
  if (ledger?.orphans.count) return ['bad', t('Money is orphaned', 'Hay dinero huérfano')];
  if (slots.abandoned > 0) return ['strained', t('Working for nobody', 'Trabaja para nadie')];
  if (unapprovedPerSecond > approvedPerSecond)
    return ['strained', t('Up, but declining', 'En pie, pero deniega')];
  if (unapprovedPerSecond > approvedPerSecond / 10)
    return ['strained', t('Some payments fail', 'Algunos pagos fallan')];
  if (approvedPerSecond > 0) return ['good', t('Healthy', 'Sano')];
  if (slots.working > 0) return ['strained', t('Payments are waiting', 'Los pagos esperan')];
  return hops.accepting.perSecond > 0
    ? ['good', t('Healthy', 'Sano')]
    : ['idle', t('No traffic', 'Sin tráfico')];
}

interface Props {
  readonly bank: BankSetup;
  readonly index: number;
}

/** Draws its part from the latest frame, so that four frames a second do not redraw the controls. */
function Live({
  index,
  draw,
}: {
  index: number;
  draw: (frame: BankFrame, atMs: number) => VNode;
}): VNode | null {
  const frame = useLab().frame.value;
  const own = frame?.banks[index];
  return own ? draw(own, frame.atMs) : null;
}

function Headline({ bank: { name, settings }, frame }: { bank: BankSetup; frame: BankFrame }): VNode {
  const words = useWords();
  const { t, figure, euros } = words;
  const lab = useLab();
  const [exercise, lesson] = [lab.setup.value?.exercise, lab.lesson.value];
  const arm = exercise?.isRunning && exercise.arms.find(({ bank, verdict }) => bank === name && !verdict);
  const [health, text] = healthOf(frame, words);
  return (
    <div class={`headline ${health}`}>
      <span class="sign" aria-hidden="true">
        {SIGNS[health]}
      </span>
      <h2>
        <small>
          {t('Bank', 'Banco')} {name} ·{' '}
          {arm && lesson
            ? labelIn(lesson, arm.label, words)
            : `${t('defences on', 'defensas activas')}: ${countDefences(settings)}`}
        </small>
        <span aria-live="polite">{text}</span>
      </h2>
      <dl>
        <div>
          <dt>{t('approved a second', 'aprobados por s')}</dt>
          <dd>{figure(frame.approvedPerSecond)}</dd>
        </div>
        <div>
          <dt>{t('held for failed sales', 'retenido sin venta')}</dt>
          <dd class="orphaned">{frame.ledger ? euros(frame.ledger.orphans.cents) : '–'}</dd>
        </div>
      </dl>
    </div>
  );
}

export function BankPanel({ bank, index }: Props): VNode {
  const { t } = useWords();
  const { name, settings, marks } = bank;
  return (
    <section class="bank" aria-label={`${t('Bank', 'Banco')} ${name}`}>
      <Live index={index} draw={(frame) => <Headline bank={bank} frame={frame} />} />
      <Live index={index} draw={(frame) => <Route frame={frame} settings={settings} />} />
      <Defences bank={bank} />
      <Live index={index} draw={(frame, atMs) => <Phones bank={name} frame={frame} atMs={atMs} />} />
      <Live index={index} draw={(frame) => <Payments bank={name} sales={frame.sales} />} />
      <Charts index={index} marks={marks} />
    </section>
  );
}

import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import type { Setup } from '../../src/console/messages.ts';
import { Action } from '../controls/inputs.tsx';
import { moodOf, MOODS } from '../controls/toolbar.tsx';
import { useLab, useWords } from '../lab.ts';
import type { Phrase } from '../words.ts';

const RATE = 10;
/** It keeps its idempotency keys, because a reversal names its payment by one. */
const FRAGILE = { preset: 'naive', idempotency: true, screening: { fallback: true } };
const FIXES = { screening: { timeout: true }, deadline: true, reversals: true };

const CAPTIONS = {
  idle: [
    'Black Friday at BCPS Bank. What happens when one service gets slow?',
    'Black Friday en BCPS Bank. ¿Qué pasa cuando un servicio se vuelve lento?',
  ],
  calm: [
    'The shops are selling. While Antifraude is quick, a bank needs no defences.',
    'Las tiendas venden. Mientras Antifraude sea rápido, no hacen falta defensas.',
  ],
  filling: [
    'Ana is paying 60 €. Each payment keeps a slot while it waits. Watch the queue grow.',
    'Ana está pagando 60 €. Cada pago ocupa una plaza mientras espera. Mira cómo crece la cola.',
  ],
  full: [
    'Every slot is taken. But blocking a card never touches Antifraude. Can Luis block his?',
    'No quedan plazas. Pero bloquear una tarjeta no pasa por Antifraude. ¿Podrá Luis?',
  ],
  harmed: [
    'Luis queued behind callers who had left. And Ana was told “failed”, yet her money is held.',
    'Luis esperó tras clientes que ya se habían ido. Y a Ana le dijeron «falló», pero le retienen el dinero.',
  ],
  cured: [
    'Payments still fail, but fast. The slots clear and the money comes back. Try Luis again.',
    'Los pagos fallan, pero rápido. Las plazas se liberan y el dinero vuelve. Prueba con Luis.',
  ],
} as const satisfies Record<string, Phrase>;

/** The whole point in four presses. Where it has got to is read from the banks, so every page agrees. */
export function Story({ setup: { banks, traffic } }: { setup: Setup }): VNode {
  const lab = useLab();
  const { t } = useWords();
  const [main, ...twins] = banks;
  // With a shorter queue, one round of slots ending together could still let Luis through in time.
  const damage = useComputed(() => {
    const bank = lab.frame.value?.banks[0];
    if (bank?.phones.block?.outcome?.status === 'failed') return 'harmed';
    return bank && bank.slots.queued > 1.5 * bank.slots.size ? 'full' : 'filling';
  }).value;
  const settings = main?.settings;
  const isFixed = settings?.deadline && settings.reversals && settings.screening.timeout !== false;
  const isCalm = settings && moodOf(settings.faults.antifraude) === 'normal';
  const isUntouched = isFixed && (isCalm || settings.preset !== 'naive');
  const scene = !traffic.isOn || isUntouched ? 'idle' : isCalm ? 'calm' : isFixed ? 'cured' : damage;
  const next = { idle: 0, calm: 1, filling: 2, full: 2, harmed: 3, cured: 4 }[scene];

  const begin = async (): Promise<boolean> =>
    (await lab.reset()) &&
    (await lab.errand('unblock')) &&
    (await lab.errand('top-up')) &&
    (await lab.patch(FRAGILE, main?.name)) &&
    lab.setTraffic({ isOn: true, rate: RATE });
  // Ana pays at once. Later she would join the queue, and her hold could take minutes to appear.
  const strike = async (): Promise<boolean> =>
    (await lab.patch({ faults: { antifraude: MOODS.slow.set } })) && lab.errand('pay');
  const steps: [string, () => Promise<unknown>][] = [
    [t('Start the story', 'Empezar la historia'), begin],
    [t('Make Antifraude slow', 'Ralentizar Antifraude'), strike],
    [t('Luis blocks his card', 'Luis bloquea su tarjeta'), () => lab.errand('block')],
    [t('Switch on the fixes', 'Activar los remedios'), () => lab.patch(FIXES, main?.name)],
  ];
  const [en, es] = CAPTIONS[scene];
  return (
    <section class="story" aria-label={t('The story', 'La historia')}>
      <p aria-live="polite">
        {t(en, es)}
        {twins.length > 0 && (
          <small>
            {t(
              'Two real banks get the same traffic and the same faults. Only their defences differ.',
              'Dos bancos reales, con el mismo tráfico y las mismas averías. Solo cambian sus defensas.',
            )}
          </small>
        )}
      </p>
      <ol>
        {steps.map(([label, does], index) => (
          <li key={index} aria-current={index === next ? 'step' : undefined}>
            <Action class={index === next && scene !== 'filling' ? 'primary' : ''} does={does}>
              <span class="number" aria-hidden="true">
                {index < next ? '✓' : index + 1}
              </span>
              {label}
            </Action>
          </li>
        ))}
      </ol>
    </section>
  );
}

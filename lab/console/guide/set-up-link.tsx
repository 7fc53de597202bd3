import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { differences } from '../../src/console/differences.ts';
import type { Setup } from '../../src/console/messages.ts';
import { Action } from '../controls/inputs.tsx';
import { patchOf } from '../controls/keys.ts';
import { Dialog } from '../dialog.tsx';
import { useLab, useWords, type Lab } from '../lab.ts';

/** Each bank's preset and what differs from it, with the keys of `bcps set`. It never holds a token. */
function linkTo({ banks, traffic }: Setup, lab: Lab): string {
  const link = new URLSearchParams();
  if (lab.lesson.value) link.set('lesson', lab.lesson.value.id);
  if (traffic.isOn) link.set('rate', String(traffic.rate));
  for (const { name, settings } of banks) {
    link.set(`${name}.preset`, settings.preset);
    for (const [key, value] of differences(lab.hello.value?.presets[settings.preset], settings))
      link.set(`${name}.${key}`, typeof value === 'string' ? value : JSON.stringify(value));
  }
  return `${location.origin}/#${link.toString()}`;
}

function valueOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

export function LinkButton({ setup }: { setup: Setup }): VNode {
  const lab = useLab();
  const { t } = useWords();
  const [isOpen, setOpen] = useState(false);
  const title = t('A link to this set-up', 'Un enlace a esta configuración');
  return (
    <>
      <button onClick={() => setOpen(true)}>{t('Link', 'Enlace')}</button>
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <p>
            {t(
              'It restores the defences, the faults, the traffic and the lesson.',
              'Restaura las defensas, las averías, el tráfico y la lección.',
            )}
          </p>
          <textarea
            aria-label={title}
            readOnly
            autofocus
            rows={5}
            onFocus={({ currentTarget }) => currentTarget.select()}
            value={linkTo(setup, lab)}
          />
        </Dialog>
      )}
    </>
  );
}

/** Any site can send a browser to a link, so a link changes nothing until someone here says so. */
export function LinkOffer({ setup }: { setup: Setup }): VNode | null {
  const lab = useLab();
  const { t } = useWords();
  const asked = [...lab.link.value].filter(([key]) => key.includes('.') || key === 'rate');
  if (asked.length === 0) return null;

  const changesFor = (bank: string): [string, unknown][] =>
    asked.flatMap(([key, text]) =>
      key.startsWith(`${bank}.`) ? [[key.slice(bank.length + 1), valueOf(text)]] : [],
    );
  const strays = asked.filter(
    ([key]) => key !== 'rate' && !setup.banks.some(({ name }) => key.startsWith(`${name}.`)),
  );
  const dismiss = (): void => void (lab.link.value = new URLSearchParams());
  const apply = async (): Promise<void> => {
    for (const { name } of setup.banks) if (!(await lab.patch(patchOf(changesFor(name)), name))) return;
    const rate = lab.link.value.get('rate');
    if (await lab.setTraffic(rate === null ? { isOn: false } : { isOn: true, rate })) dismiss();
  };
  return (
    <section class="offer" aria-label={t('Set-up in the link', 'Configuración del enlace')}>
      <p>
        <b>{t('This link carries a set-up: ', 'Este enlace trae una configuración: ')}</b>
        <code>{asked.map((pair) => pair.join('=')).join('  ')}</code>
        {strays.length > 0 && (
          <b>
            {t(' There is no bank here for ', ' Aquí no hay banco para ')}
            {strays.map(([key]) => key).join(', ')}.
          </b>
        )}
      </p>
      <Action class="primary" does={apply}>
        {t('Apply it', 'Aplicarla')}
      </Action>
      <button onClick={dismiss}>{t('Ignore it', 'Ignorarla')}</button>
    </section>
  );
}

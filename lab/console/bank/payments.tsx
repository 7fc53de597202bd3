import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Sale } from '../../src/console/messages.ts';
import { useLab, useWords } from '../lab.ts';
import { toldOf } from './outcomes.ts';

/** The latest payments, newest first. They hold still under the pointer or the focus, so that one can be picked. */
export function Payments({ bank, sales }: { bank: string; sales: readonly Sale[] }): VNode {
  const { openSale } = useLab();
  const words = useWords();
  const { t } = words;
  const [pointedAt, point] = useState<readonly Sale[]>();
  const [focused, focus] = useState<readonly Sale[]>();
  const shown = focused ?? pointedAt ?? sales;
  return (
    <div class="payments" role="group" aria-label={t('Latest payments', 'Últimos pagos')}>
      <small>{t('Open a payment', 'Abre un pago')}</small>
      <div
        onPointerEnter={() => point(shown)}
        onPointerLeave={() => point(undefined)}
        onFocusIn={({ target }) => focus((target as Element).matches(':focus-visible') ? shown : undefined)}
        onFocusOut={() => focus(undefined)}
      >
        {shown.toReversed().map(({ id, isAnas, outcome }, index) => {
          const told = outcome && toldOf(outcome, words);
          const label = `${isAnas ? 'Ana: ' : ''}${told?.headline ?? ''} ${told?.detail ?? ''}`;
          return (
            <button
              key={index}
              class={told?.tone}
              title={label}
              aria-label={label}
              onClick={() => (openSale.value = { bank, id })}
            >
              {isAnas ? 'A' : told?.sign}
            </button>
          );
        })}
      </div>
    </div>
  );
}

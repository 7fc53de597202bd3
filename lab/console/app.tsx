import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { BankPanel } from './bank/bank-panel.tsx';
import { WaterfallDialog } from './bank/waterfall.tsx';
import { Toolbar } from './controls/toolbar.tsx';
import { Exercise } from './guide/exercise.tsx';
import { LinkOffer } from './guide/set-up-link.tsx';
import { Story } from './guide/story.tsx';
import { useLab, useWords } from './lab.ts';

function Notices(): VNode {
  const { line, trouble } = useLab();
  const { t } = useWords();
  return (
    <div class="notices" role="alert">
      {line.value === 'lost' && (
        <p>{t('The lab is not answering. Reconnecting…', 'El laboratorio no responde. Reconectando…')}</p>
      )}
      {line.value === 'refused' && (
        <p>
          {t(
            'This lab is shared by link. Ask whoever is running it for the current one.',
            'Este laboratorio se comparte por enlace. Pide el enlace actual a quien lo ejecuta.',
          )}
        </p>
      )}
      {trouble.value && (
        <p>
          <span>
            {t('Not done: ', 'No se ha hecho: ')}
            <span lang="en">{trouble.value}</span>
          </span>
          <button onClick={() => (trouble.value = '')}>{t('Close', 'Cerrar')}</button>
        </p>
      )}
    </div>
  );
}

export function App(): VNode {
  const lab = useLab();
  const { language } = useWords();
  const [setup, lesson, sale] = [lab.setup.value, lab.lesson.value, lab.openSale.value];
  useEffect(() => void (document.documentElement.lang = language), [language]);
  return (
    <>
      <Toolbar />
      <Notices />
      {setup && (
        <main class={lab.line.value === 'open' ? '' : 'stale'}>
          <LinkOffer setup={setup} />
          {lesson ? <Exercise key={lesson.id} lesson={lesson} setup={setup} /> : <Story setup={setup} />}
          <div class="banks">
            {setup.banks.map((bank, index) => (
              <BankPanel key={bank.name} bank={bank} index={index} />
            ))}
          </div>
        </main>
      )}
      {sale && <WaterfallDialog key={sale.id} {...sale} />}
    </>
  );
}

import type { ComponentChildren, VNode } from 'preact';
import type { BankFrame, Hop } from '../../src/console/messages.ts';
import type { Faults, Settings } from '../../src/settings/schema.ts';
import { fullNameOf, nameOf, valueInWords } from '../controls/keys.ts';
import { moodOf, MOODS } from '../controls/toolbar.tsx';
import { useWords } from '../lab.ts';
import type { Phrase, Words } from '../words.ts';
import { Slots } from './slots.tsx';

const BREAKERS: Readonly<Record<NonNullable<Hop['breaker']>, Phrase>> = {
  closed: ['closed', 'cerrado'],
  open: ['open', 'abierto'],
  'half-open': ['half-open', 'a prueba'],
  disabled: ['disabled', 'anulado'],
  'forced-open': ['held open', 'forzado'],
};

/** `isQueueing` says that its calls wait for a slot, which shows before any of them has been answered. */
function Arrow({ name, hop, isQueueing }: { name: string; hop: Hop; isQueueing?: boolean }): VNode {
  const words = useWords();
  const { t, figure, time } = words;
  const { perSecond, p50Ms, failedShare, breaker } = hop;
  const isCut = breaker?.endsWith('open') ?? false;
  const isFailing = failedShare > 0.1 || (p50Ms === undefined ? isQueueing : p50Ms >= 1_000);
  return (
    <div
      class={`arrow ${name} ${isFailing ? 'failing' : ''}`}
      role="group"
      aria-label={fullNameOf(name === 'accepting' ? 'terminal' : name, words)}
    >
      <b>
        {failedShare >= 0.01 && (
          <small class="failed">
            {Math.round(failedShare * 100)}% {t('fail', 'fallan')}
          </small>
        )}
        {figure(perSecond)}/s
      </b>
      <span class={`line ${isCut ? 'cut' : perSecond > 0 ? 'flowing' : ''}`} />
      <span>
        {p50Ms === undefined ? '–' : time(p50Ms)}

        {breaker && (
          <span class={isCut ? 'breaker cut' : 'breaker'} title={t('Breaker', 'Disyuntor')}>
            <svg viewBox="0 0 20 10" role="img" aria-label={t('Breaker', 'Disyuntor')}>
              <path d={isCut ? 'M0 8h5l9-7M15 8h5' : 'M0 6h20M5 3v6M15 3v6'} />
            </svg>
            {t(...BREAKERS[breaker])}
          </span>
        )}
      </span>
    </div>
  );
}

/** What has been done to a service, in a word or two. */
function ailmentOf(faults: Faults, words: Words): string | undefined {
  const mood = moodOf(faults);
  if (mood && mood !== 'normal') return words.t(MOODS[mood].name[0], MOODS[mood].name[1]);
  const { status, retryAfter, latency, ...others } = faults;
  const [key, value] =
    Object.entries({ ...others, latency: !mood && latency }).find(([, each]) => each) ?? [];
  return key && `${nameOf(key, words)} ${typeof value === 'number' ? valueInWords(key, value, words) : ''}`;
}

interface Props {
  readonly frame: BankFrame;
  readonly settings: Settings;
}

function Service({
  name,
  frame,
  settings,
  children,
}: Props & { name: keyof Settings['faults']; children?: ComponentChildren }): VNode {
  const words = useWords();
  const replicas = frame.replicas[name];
  const ailment =
    replicas === 0 ? words.t('Not running', 'No responde') : ailmentOf(settings.faults[name], words);
  return (
    <div class={`service ${name} ${replicas === 0 ? 'gone' : ailment ? 'ailing' : ''}`}>
      <h3>
        {nameOf(name, words)}
        {replicas > 1 && ` ×${replicas}`}
      </h3>
      {ailment && <b class="ailment">{ailment}</b>}
      {children}
    </div>
  );
}

/** A payment's way through the bank, with the calls a second and the median time of each crossing. */
export function Route(props: Props): VNode {
  const { t, figure, time } = useWords();
  const { hops, reversalsOwed, skipped, ledger, slots } = props.frame;
  return (
    <div class="route">
      <div class="service tills">
        <h3>{t('Tills', 'Datáfonos')}</h3>
        <small>
          {t('wait', 'esperan')} {time(props.settings.terminal.timeout)}
        </small>
        {reversalsOwed > 0 && (
          <small>{t(`${figure(reversalsOwed)} to reverse`, `${figure(reversalsOwed)} por anular`)}</small>
        )}
        {skipped > 0 && <small>{t(`${figure(skipped)} not sent`, `${figure(skipped)} sin enviar`)}</small>}
      </div>
      <Arrow name="accepting" hop={hops.accepting} isQueueing={slots.queued > 0} />
      <Service name="tpv-gateway" {...props} />
      <Arrow name="forwarding" hop={hops.forwarding} isQueueing={slots.queued > 0} />
      <Service name="tarjetas" {...props}>
        <Slots {...props} />
      </Service>
      <Arrow name="screening" hop={hops.screening} />
      <Service name="antifraude" {...props} />
      <Arrow name="holding" hop={hops.holding} />
      <Service name="cuentas" {...props}>
        {!ledger && <small>{t('No word from Postgres', 'Postgres no responde')}</small>}
      </Service>
    </div>
  );
}

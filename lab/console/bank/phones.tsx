import type { ComponentChildren, VNode } from 'preact';
import {
  ANA_PAYS_CENTS,
  ANA_SENDS_CENTS,
  type BankFrame,
  type Errand,
  type Ledger,
} from '../../src/console/messages.ts';
import { Action } from '../controls/inputs.tsx';
import { useLab, useWords } from '../lab.ts';
import { toldOf } from './outcomes.ts';

interface Props {
  readonly bank: string;
  readonly frame: BankFrame;
  /** By the lab's clock, which a watcher's may not agree with. */
  readonly atMs: number;
}

/** What a customer was last told, or how long she has been waiting. */
function Screen({
  errand,
  atMs,
  children,
}: {
  errand: Errand | undefined;
  atMs: number;
  children: ComponentChildren;
}): VNode {
  const words = useWords();
  const told = errand?.outcome && toldOf(errand.outcome, words);
  return (
    <div class={`screen ${told?.tone ?? ''}`}>
      <span role="status">
        {told && (
          <>
            <b>
              {told.sign} {told.headline}
            </b>
            <small>{told.detail}</small>
          </>
        )}
      </span>
      {errand && !told && (
        <b>
          {words.t('Waiting…', 'Esperando…')} {words.time(Math.max(0, atMs - errand.startMs))}
        </b>
      )}
      {!errand && <small>{children}</small>}
    </div>
  );
}

function countdown(leftMs: number): string {
  const days = Math.floor(leftMs / 86_400_000);
  return (days > 0 ? `${days}d ` : '') + new Date(Math.max(0, leftMs)).toISOString().slice(11, 19);
}

function Holds({ bank, ledger, atMs }: Omit<Props, 'frame'> & { ledger: Ledger }): VNode {
  const { openSale } = useLab();
  const { t, euros } = useWords();
  const { holds, holdCount } = ledger;
  if (holdCount === 0)
    return <small class="holds">{t('No money is held.', 'No hay dinero retenido.')}</small>;
  return (
    <ul class="holds">
      {holds.map(({ id, cents, expiresAtMs, isOrphan }) => (
        <li key={id}>
          <button
            class={isOrphan ? 'hold orphan' : 'hold'}
            disabled={expiresAtMs === null}
            onClick={() => (openSale.value = { bank, id: id.slice(4) })}
          >
            <b>
              {euros(cents)} {isOrphan ? t('✕ orphan', '✕ huérfana') : t('held', 'ret.')}
            </b>
            <span>
              {expiresAtMs === null ? t('transfer', 'transferencia') : countdown(expiresAtMs - atMs)}
            </span>
          </button>
        </li>
      ))}
      {holdCount > holds.length && (
        <li>{t(`and ${holdCount - holds.length} more`, `y ${holdCount - holds.length} más`)}</li>
      )}
    </ul>
  );
}

function Ana({ bank, frame: { ledger, phones }, atMs }: Props): VNode {
  const lab = useLab();
  const { t, euros } = useWords();
  const isShort = ledger !== undefined && ledger.availableCents < ANA_PAYS_CENTS;
  return (
    <div class="phone ana" role="group" aria-label={t('Ana’s phone', 'Móvil de Ana')}>
      <h3>Ana</h3>
      <Screen errand={phones.purchase} atMs={atMs}>
        {t('She is at the till.', 'Está en la caja.')}
      </Screen>
      <Action class="primary" does={() => lab.errand(isShort ? 'top-up' : 'pay')}>
        {isShort ? t('Top up', 'Ingresar') : `${t('Pay', 'Pagar')} ${euros(ANA_PAYS_CENTS)}`}
      </Action>
      <div class="account">
        <p class="balance">
          <b>{ledger ? euros(ledger.availableCents) : '–'}</b> <small>{t('available', 'disponibles')}</small>
        </p>
        {ledger && <Holds bank={bank} ledger={ledger} atMs={atMs} />}
      </div>
    </div>
  );
}

function Luis({ frame: { ledger, phones }, atMs }: Props): VNode {
  const lab = useLab();
  const { t } = useWords();
  return (
    <div class="phone luis" role="group" aria-label={t('Luis’s phone', 'Móvil de Luis')}>
      <h3>
        Luis{' '}
        {ledger?.isLuisBlocked ? (
          <Action class="quiet" does={() => lab.errand('unblock')}>
            {t('Unblock', 'Desbloquear')}
          </Action>
        ) : (
          ledger && <small>{t('card is live', 'tarjeta activa')}</small>
        )}
      </h3>
      <Screen errand={phones.block} atMs={atMs}>
        {t('He has lost his wallet.', 'Ha perdido la cartera.')}
      </Screen>
      {ledger?.isLuisBlocked && phones.wasCardLive && phones.block?.outcome?.status === 'failed' && (
        <small>
          {t('It is blocked now, but he was never told.', 'Ya está bloqueada, pero él no lo sabe.')}
        </small>
      )}
      <Action class="primary" does={() => lab.errand('block')}>
        {t('Block card', 'Bloquear tarjeta')}
      </Action>
    </div>
  );
}

function Transfers({ bank, frame: { ledger, phones } }: Props): VNode {
  const lab = useLab();
  const words = useWords();
  const { t, euros, figure } = words;
  const told = phones.transfer?.outcome && toldOf(phones.transfer.outcome, words);
  const [oldest] = ledger?.deadLetters ?? [];
  const review = (decision: string) => () =>
    lab.order('POST', `/api/console/banks/${bank}/reviews`, { id: oldest?.id, decision });
  return (
    <div class="transfers" role="group" aria-label={t('Transfers', 'Transferencias')}>
      <h3>{t('Transfers', 'Transferencias')}</h3>
      <p>
        <b>{figure(ledger?.pendingTransfers ?? 0)}</b> {t('pending', 'pendientes')}
      </p>
      <p class={oldest ? 'failed' : ''}>
        <b>{figure(ledger?.deadLetterCount ?? 0)}</b> {t('in the dead letter', 'en revisión manual')}
      </p>
      {oldest && (
        <p>
          <Action class="quiet" does={review('retry')}>
            {t('Retry one', 'Reintentar')}
          </Action>{' '}
          <Action class="quiet" does={review('reject')}>
            {t('Reject one', 'Rechazar')}
          </Action>
        </p>
      )}
      <p>
        {t('Ana sends', 'Ana envía')} {euros(ANA_SENDS_CENTS)}
        <br />
        <Action class="quiet" does={() => lab.errand('send-to-luis')}>
          {t('to Luis', 'a Luis')}
        </Action>{' '}
        <Action class="quiet" does={() => lab.errand('send-to-mule')}>
          {t('to a mule', 'a una mula')}
        </Action>
      </p>
      <small role="status">
        {told
          ? `${told.sign} ${told.headline} ${told.detail}`
          : phones.transfer && t('Waiting…', 'Esperando…')}
      </small>
    </div>
  );
}

/** A press on a phone is made at every bank, so that their answers can be compared. */
export function Phones(props: Props): VNode {
  return (
    <div class="phones">
      <Ana {...props} />
      <Luis {...props} />
      <Transfers {...props} />
    </div>
  );
}

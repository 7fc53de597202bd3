import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Waterfall } from '../../src/console/messages.ts';
import type { SpanRecord } from '../../src/link-messages.ts';
import { nameOf } from '../controls/keys.ts';
import { Dialog } from '../dialog.tsx';
import { useLab, useWords } from '../lab.ts';
import type { Phrase, Words } from '../words.ts';
import { toldOf } from './outcomes.ts';

/** A span is reported when it ends, and a broken bank's may end long after the till has left. */
const ASK_EVERY_MS = 700;

const EVENTS: Readonly<Record<string, Phrase>> = {
  'caller-left': ['caller left', 'el cliente se fue'],
  'timed-out': ['timed out', 'timeout'],
  retrying: ['retrying', 'reintenta'],
  'gave-up': ['gave up', 'desiste'],
  refused: ['refused', 'rechazo'],
  'fell-back': ['fell back', 'alternativa'],
  'breaker-changed': ['breaker', 'disyuntor'],
  fault: ['fault', 'avería'],
};

interface Row {
  readonly span: SpanRecord;
  readonly depth: number;
  /** Which of its parent's calls to the same place this is, if there were several. */
  readonly attempt: number | undefined;
}

function rowsOf(spans: readonly SpanRecord[], level: readonly SpanRecord[], depth = 0): Row[] {
  const inOrder = level.toSorted((a, b) => a.startMs - b.startMs);
  return inOrder.flatMap((span) => {
    const alike = inOrder.filter(({ name, kind }) => name === span.name && kind === span.kind);
    const children = spans.filter(({ parentId }) => parentId === span.spanId);
    const attempt = alike.length > 1 && span.kind !== 'queue' ? alike.indexOf(span) + 1 : undefined;
    return [{ span, depth, attempt }, ...rowsOf(spans, children, depth + 1)];
  });
}

function titleOf({ span: { kind, name, service, attributes }, attempt }: Row, words: Words): string {
  const { t } = words;
  const nth = attempt ? `, ${t('attempt', 'intento')} ${attempt}` : '';
  if (kind === 'server') return `${nameOf(service, words)} ${name}${nth}`;
  if (kind === 'queue') return `${t('Queue', 'Cola')}: ${nameOf(String(attributes.defence), words)}`;
  const peer = attributes['peer.service'];
  return typeof peer === 'string' ? `→ ${nameOf(peer, words)}${nth}` : `Postgres ${name}`;
}

function notesOf({ events, attributes }: SpanRecord, { t }: Words): string {
  const happened = events.map(({ name, attributes: { fault, defence, state, because } }) =>
    [t(...(EVENTS[name] ?? [name, name])), fault ?? defence ?? state ?? because].filter(Boolean).join(': '),
  );
  return [...happened, attributes['error.type'], attributes['bcps.answer.status']]
    .filter(Boolean)
    .join(' · ');
}

function Chart({ sale, spans }: Waterfall): VNode {
  const words = useWords();
  const { t, time } = words;
  const roots = spans.filter(({ parentId }) => !spans.some(({ spanId }) => spanId === parentId));
  const startMs = Math.min(sale?.startMs ?? Infinity, ...spans.map((span) => span.startMs));
  const toldAtMs = sale?.outcome && sale.startMs + sale.outcome.durationMs;
  const endMs = Math.max(toldAtMs ?? 0, startMs + 1, ...spans.map((span) => span.startMs + span.durationMs));
  const share = (ms: number): string => `${(100 * ms) / (endMs - startMs)}%`;
  const told = sale?.outcome && toldOf(sale.outcome, words);
  const leftAtMs = told?.tone === 'bad' ? toldAtMs : undefined;
  const bar = (kind: string, fromMs: number, durationMs: number): VNode => (
    <td class="lane">
      <i class={`bar ${kind}`} style={{ left: share(fromMs - startMs), width: share(durationMs) }} />
      {leftAtMs !== undefined && <i class="too-late" style={{ left: share(leftAtMs - startMs) }} />}
    </td>
  );
  return (
    <div class="waterfall" tabIndex={0} role="group" aria-label={t('Waterfall', 'Cascada')}>
      {leftAtMs !== undefined && (
        <p class="failed">
          {t(
            `The till gave up at the dashed line, after ${time(leftAtMs - startMs)}.`,
            `El datáfono desistió en la línea discontinua, tras ${time(leftAtMs - startMs)}.`,
          )}{' '}
          {endMs - leftAtMs > 100 &&
            t(
              `The bank went on for ${time(endMs - leftAtMs)}.`,
              `El banco siguió ${time(endMs - leftAtMs)} más.`,
            )}
          {spans.length === 0 &&
            t('The bank has not finished with it yet.', 'El banco aún no ha terminado con él.')}
        </p>
      )}
      <table>
        <thead>
          <tr>
            <th>{t('Step', 'Paso')}</th>
            <th>{t('Time left', 'Le quedaba')}</th>
            <th>{t('Took', 'Tardó')}</th>
            <th class="lane">0 – {time(endMs - startMs)}</th>
            <th>{t('What happened', 'Qué pasó')}</th>
          </tr>
        </thead>
        <tbody>
          {sale?.outcome && told && (
            <tr class="server">
              <th scope="row">{t('Till', 'Datáfono')}</th>
              <td />
              <td>{time(sale.outcome.durationMs)}</td>
              {bar(told.tone, sale.startMs, sale.outcome.durationMs)}
              <td>
                {told.sign} {told.headline} {told.detail}
              </td>
            </tr>
          )}
          {rowsOf(spans, roots).map((row) => {
            const { spanId, kind, attributes, durationMs } = row.span;
            const leftMs = attributes['bcps.deadline.remaining_ms'];
            return (
              <tr key={spanId} class={kind}>
                <th scope="row" style={{ '--depth': row.depth + 1 }}>
                  {titleOf(row, words)}
                </th>
                <td>
                  {typeof leftMs === 'number'
                    ? time(leftMs)
                    : kind !== 'queue' && t('no limit', 'sin límite')}
                </td>
                <td>{time(durationMs)}</td>
                {bar(attributes['error.type'] ? 'bad' : kind, row.span.startMs, durationMs)}
                <td>{notesOf(row.span, words)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

export function WaterfallDialog({ bank, id }: { bank: string; id: string }): VNode {
  const lab = useLab();
  const { t } = useWords();
  const [waterfall, setWaterfall] = useState<Waterfall>();
  useEffect(() => {
    // Once the lab has forgotten the payment, what it said before stays in view.
    const keep = (fresh: Waterfall): void =>
      setWaterfall((old) =>
        old && (old.spans.length > fresh.spans.length || (old.sale && !fresh.sale)) ? old : fresh,
      );
    const ask = (): void =>
      void lab
        .ask<Waterfall>('GET', `/api/console/banks/${bank}/waterfalls/${id}`)
        .then(keep, () => undefined);
    const timer = setInterval(ask, ASK_EVERY_MS);
    ask();
    return () => clearInterval(timer);
  }, [lab, bank, id]);
  return (
    <Dialog
      title={t(`One payment through ${bank}`, `Un pago a través de ${bank}`)}
      onClose={() => (lab.openSale.value = undefined)}
    >
      {waterfall &&
        (waterfall.sale || waterfall.spans.length > 0 ? (
          <Chart {...waterfall} />
        ) : (
          <p>
            {t(
              'The lab no longer has this payment’s trace.',
              'El laboratorio ya no tiene la traza de este pago.',
            )}
          </p>
        ))}
    </Dialog>
  );
}

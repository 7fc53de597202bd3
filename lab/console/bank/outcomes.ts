import type { Outcome } from '../../../k6/lib/terminal.ts';
import type { Phrase, Words } from '../words.ts';

const TERMS: Readonly<Record<string, Phrase>> = {
  approved: ['Approved', 'Aprobado'],
  declined: ['Declined', 'Denegado'],
  failed: ['Failed', 'Falló'],
  reversed: ['Reversed', 'Anulado'],
  done: ['Blocked', 'Bloqueada'],
  completed: ['Sent', 'Enviada'],
  rejected: ['Rejected', 'Rechazada'],
  pending: ['Pending', 'Pendiente'],
  'needs-review': ['In review', 'En revisión'],
  silence: ['no answer', 'sin respuesta'],
  reset: ['the bank was reset', 'se reinició el banco'],
  fraud: ['fraud', 'fraude'],
  'card-blocked': ['card blocked', 'tarjeta bloqueada'],
  'insufficient-funds': ['not enough money', 'saldo insuficiente'],
  'antifraude-unavailable': ['no word from Antifraude', 'Antifraude no responde'],
  'cuentas-unavailable': ['no word from Cuentas', 'Cuentas no responde'],
  'out-of-time': ['out of time', 'sin tiempo'],
};

const SIGNS = { good: '✓', strained: '–', bad: '✕' };

export interface Told {
  readonly tone: keyof typeof SIGNS;
  readonly sign: string;
  readonly headline: string;
  /** How long it took, and why. */
  readonly detail: string;
}

/** An outcome as a customer would be told it. */
export function toldOf({ status, reason = '', durationMs }: Outcome, { t, time }: Words): Told {
  const term = (name: string): string => t(...(TERMS[name] ?? [name, name]));
  const tone = ['approved', 'done', 'completed'].includes(status)
    ? 'good'
    : status === 'failed'
      ? 'bad'
      : 'strained';
  return {
    tone,
    sign: SIGNS[tone],
    headline: term(status),
    detail: [`${t('in', 'en')} ${time(durationMs)}`, /^\d+$/.test(reason) ? `HTTP ${reason}` : term(reason)]
      .filter(Boolean)
      .join(': '),
  };
}

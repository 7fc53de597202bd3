import type { LessonCard } from '../../src/console/messages.ts';
import type { Phrase, Words } from '../words.ts';

/** What lessons check without giving it a row. It shows in a cure, or when an arm misses it. */
const MEASURES: Readonly<Record<string, Phrase>> = {
  'audit.findings': ['Findings in the money audit', 'Hallazgos de la auditoría'],
  'audit.orphanedHolds': ['Orphaned holds', 'Retenciones huérfanas'],
  'audit.doubleHolds': ['Purchases held twice', 'Compras retenidas dos veces'],
  'audit.deniedPayoutsCents': ['Paid to the deny list', 'Pagado a la lista de denegados'],
  'slots.peakBusy': ['Most slots busy', 'Máximo de plazas ocupadas'],
  'slots.peakQueued': ['Longest queue for a slot', 'Cola más larga para una plaza'],
  'screening.timeouts': ['Timeouts on Antifraude', 'Timeouts con Antifraude'],
  'screening.retries': ['Retries to Antifraude', 'Reintentos a Antifraude'],
  'screening.breakerOpened': ['Times the breaker opened', 'Veces que se abrió el disyuntor'],
  'forwarding.retries': ['Retries by the gateway', 'Reintentos de la pasarela'],
  'payments.approved': ['Payments approved', 'Pagos aprobados'],
  'shops.failed': ['Payments that failed', 'Pagos fallidos'],
  'shops.holds': ['Sales with their money held', 'Ventas con su dinero retenido'],
  'luis.blocked': ['Luis’s blocks that worked', 'Bloqueos de Luis logrados'],
  'ana.approved': ['Ana’s payments approved', 'Pagos de Ana aprobados'],
  'ana.failed': ['Ana’s payments that failed', 'Pagos de Ana fallidos'],
  'before.approved': ['Approved before the fault', 'Aprobados antes de la avería'],
  'during.approved': ['Approved during the fault', 'Aprobados durante la avería'],
  'after.approved': ['Approved after the fault', 'Aprobados tras la avería'],
  'hung.approved': ['Approved while Antifraude hangs', 'Aprobados con Antifraude colgado'],
  'hung.minMs': ['Shortest wait while Antifraude hangs', 'Espera mínima con Antifraude colgado'],
  'refused.approved': ['Approved despite a 400', 'Aprobados pese a un 400'],
  'unlucky.declined': ['Repeats declined after a hiccup', 'Repeticiones denegadas tras un fallo breve'],
  'mule.completed': ['Transfers paid to the mule', 'Transferencias pagadas a la mula'],
  'mule.toldPending': [
    'Transfers to the mule told “pending”',
    'Transferencias a la mula dadas por pendientes',
  ],
  'mule.needsReview': [
    'Transfers to the mule left for a person',
    'Transferencias a la mula a revisión manual',
  ],
  'friend.completed': ['Transfers paid to the friend', 'Transferencias pagadas al amigo'],
  'friend.heldCents': ['Held for transfers to the friend', 'Retenido por transferencias al amigo'],
};

export function labelIn({ es }: LessonCard, label: string, { t }: Words): string {
  return t(label, label === 'Your cure' ? 'Tu remedio' : (es?.labels[label] ?? label));
}

export function measureIn(lesson: LessonCard, measure: string, words: Words): string {
  const row = lesson.rows.find((each) => each.measure === measure);
  return row ? labelIn(lesson, row.label, words) : words.t(...(MEASURES[measure] ?? [measure, measure]));
}

export interface Finding {
  readonly count: number;
  readonly cents: number;
}

export const FINDINGS = {
  orphanedHolds: 'Orphaned holds',
  doubleHolds: 'Double holds',
  approvalsWithoutHold: 'Approvals without a hold',
  overdrafts: 'Overdrafts',
  stuckKeys: 'Stuck keys',
  journalImbalance: 'Journal imbalance',
  deniedPayouts: 'Paid to denied beneficiaries',
} as const;
export type FindingName = keyof typeof FINDINGS;
export const FINDING_NAMES = Object.keys(FINDINGS) as FindingName[];

export interface Audit extends Readonly<Record<FindingName, Finding>> {
  readonly isClean: boolean;
  readonly paymentsChecked: number;
  /** Holds of approved payments of which nobody reported what the terminal saw. They cannot be judged. */
  readonly unwitnessedHolds: Finding;
  /** The hundred accounts with the most money orphaned. */
  readonly orphansByAccount: readonly (Finding & { readonly accountId: string })[];
}

export type AuditRow = Omit<Audit, 'isClean'> & { readonly asOf: string; readonly hasRecentOrphans: boolean };

const finding = (source: string): string =>
  `(SELECT json_build_object('count', count(*), 'cents', coalesce(sum(cents), 0)) FROM ${source})`;

/** With idempotency off, the copies of one purchase have keys that differ after a separator. */
export const PURCHASE_KEY_SQL = 'split_part(idempotency_key, chr(31), 1)';

/** What an orphan is, among the `holds` and `payments` that a statement has chosen. $2: as of when, or null for now. */
export const ORPHANS_SQL = `taken AS (
  SELECT id, holds.account_id, holds.amount_cents AS cents, holds.status = 'held' AS is_held, holds.created_at,
         payments.status, payments.due_at, payments.terminal_id, payments.purchase_key
  FROM holds LEFT JOIN payments USING (id)
  WHERE starts_with(holds.id, 'pay_') AND (holds.status = 'captured' OR (holds.status = 'held' AND expires_at > now()))
), witnessed AS (
  SELECT taken.*, saw, seen_at
  FROM taken LEFT JOIN lab.sightings ON (sightings.terminal_id, idempotency_key) = (taken.terminal_id, purchase_key)
), orphans AS (
  -- Money held for a payment that the bank did not approve, or that the terminal did not see approved.
  SELECT id, account_id, cents, created_at, greatest(seen_at, created_at) AS since FROM witnessed
  WHERE is_held AND created_at <= coalesce($2, now()) AND coalesce(seen_at <= coalesce($2, now()), true)
    AND (status IS NULL OR status IN ('declined', 'reversed') OR (status = 'started' AND due_at < now()) OR saw <> 'approved')
)`;

/**
 * One statement, so one snapshot of the bank. It reads rows and trusts no service's counters.
 * $1: only these accounts, or null for all. $2: only orphans that had arisen by then, or null for now.
 */
export const AUDIT_SQL = `
WITH accounts AS NOT MATERIALIZED (
  SELECT * FROM cuentas.accounts WHERE $1::text[] IS NULL OR id = ANY ($1)
), holds AS NOT MATERIALIZED (
  SELECT * FROM cuentas.holds WHERE $1::text[] IS NULL OR account_id = ANY ($1)
), payments AS NOT MATERIALIZED (
  SELECT payments.*, ${PURCHASE_KEY_SQL} AS purchase_key FROM tarjetas.payments
  WHERE $1::text[] IS NULL OR card_id IN (SELECT id FROM tarjetas.cards WHERE account_id = ANY ($1))
), ${ORPHANS_SQL}, doubles AS (
  SELECT cents FROM (
    SELECT cents, row_number() OVER (PARTITION BY terminal_id, purchase_key) AS copy FROM taken
    WHERE (terminal_id, purchase_key) IN (SELECT terminal_id, purchase_key FROM payments WHERE idempotency_key <> purchase_key)
  ) AS copies WHERE copy > 1
), unbacked AS (
  SELECT payments.amount_cents AS cents FROM payments LEFT JOIN holds USING (id)
  WHERE payments.status = 'approved'
    AND (holds.status IS NULL OR holds.status IN ('refused', 'released') OR holds.amount_cents <> payments.amount_cents)
  UNION ALL
  -- A terminal saw "approved", and the bank has no record of ever approving. Older payments may have been pruned.
  SELECT 0 FROM lab.sightings WHERE saw = 'approved' AND seen_at > now() - interval '29 days' AND NOT EXISTS (
    SELECT FROM tarjetas.payments WHERE approved_at IS NOT NULL AND payments.terminal_id = sightings.terminal_id
      AND split_part(payments.idempotency_key, chr(31), 1) = sightings.idempotency_key)
), reserved AS (
  SELECT account_id AS id, sum(amount_cents) AS cents FROM holds WHERE status = 'held' GROUP BY 1
), overdrafts AS (
  SELECT coalesce(cents, 0) - balance_cents AS cents FROM accounts LEFT JOIN reserved USING (id)
  WHERE coalesce(cents, 0) > balance_cents
), stuck AS (
  SELECT amount_cents AS cents FROM payments WHERE status = 'started' AND due_at < now() - interval '3 s'
), imbalances AS (
  SELECT abs(sum(amount_cents)) AS cents FROM cuentas.journal GROUP BY movement_id HAVING sum(amount_cents) <> 0
  UNION ALL
  SELECT abs(balance_cents - coalesce(booked.cents, 0)) + abs(held_cents - coalesce(reserved.cents, 0))
  FROM accounts LEFT JOIN reserved USING (id)
    LEFT JOIN (SELECT ledger AS id, sum(amount_cents) AS cents FROM cuentas.journal GROUP BY 1) AS booked USING (id)
  WHERE balance_cents <> coalesce(booked.cents, 0) OR held_cents <> coalesce(reserved.cents, 0)
  UNION ALL
  SELECT holds.amount_cents FROM holds LEFT JOIN cuentas.journal ON (movement_id, ledger) = (holds.id, account_id)
  WHERE CASE WHEN status = 'captured' THEN -holds.amount_cents ELSE 0 END <> coalesce(journal.amount_cents, 0)
), denied AS (
  SELECT amount_cents AS cents FROM cuentas.transfers
    JOIN antifraude.deny_list ON kind = 'beneficiaries' AND deny_list.id = to_account_id AND since <= created_at
  WHERE status = 'completed' AND from_account_id IN (SELECT id FROM accounts)
)
SELECT ${finding('orphans')} AS "orphanedHolds", ${finding('doubles')} AS "doubleHolds",
  ${finding('unbacked')} AS "approvalsWithoutHold", ${finding('overdrafts')} AS overdrafts,
  ${finding('stuck')} AS "stuckKeys", ${finding('imbalances')} AS "journalImbalance",
  ${finding('denied')} AS "deniedPayouts",
  ${finding(`witnessed WHERE is_held AND status = 'approved' AND saw IS NULL AND created_at < now() - interval '2 s'`)}
    AS "unwitnessedHolds",
  (SELECT count(*)::int FROM payments) AS "paymentsChecked",
  (SELECT coalesce(json_agg(worst), '[]') FROM (
    SELECT account_id AS "accountId", count(*), sum(cents) AS cents FROM orphans GROUP BY 1 ORDER BY 3 DESC LIMIT 100
  ) AS worst) AS "orphansByAccount",
  EXISTS (SELECT FROM orphans WHERE since > now() - interval '2 s') AS "hasRecentOrphans", now()::text AS "asOf"`;

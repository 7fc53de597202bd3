/** Each query finds the rows that break a rule. They hold once every payment is decided and every release made. */
const RULES = {
  'held total differs from the holds': `
    SELECT id FROM cuentas.accounts WHERE held_cents <> (
      SELECT coalesce(sum(amount_cents), 0) FROM cuentas.holds WHERE account_id = accounts.id AND status = 'held')`,
  'balance differs from the journal': `
    SELECT id FROM cuentas.accounts
    WHERE balance_cents <> (SELECT sum(amount_cents) FROM cuentas.journal WHERE ledger = accounts.id)`,
  'movement does not add up': `
    SELECT movement_id AS id FROM cuentas.journal GROUP BY 1 HAVING sum(amount_cents) <> 0`,
  'orphaned hold': `
    SELECT id FROM cuentas.holds JOIN tarjetas.payments USING (id)
    WHERE holds.status = 'held' AND payments.status <> 'approved'`,
  'approval without a hold': `
    SELECT id FROM tarjetas.payments LEFT JOIN cuentas.holds USING (id)
    WHERE payments.status = 'approved' AND coalesce(holds.status, 'refused') IN ('refused', 'released')`,
  'unfinished payment': `SELECT id FROM tarjetas.payments WHERE status = 'started' OR release_at IS NOT NULL`,
  'transfer disagrees with its hold': `
    SELECT id FROM cuentas.transfers LEFT JOIN cuentas.holds USING (id)
    WHERE (transfers.status = 'completed') <> (holds.status IS NOT DISTINCT FROM 'captured')
       OR (transfers.status IN ('pending', 'needs-review')) <> (holds.status IS NOT DISTINCT FROM 'held')`,
};

export const FAULTS_IN_THE_BOOKS = Object.entries(RULES)
  .map(([fault, rows]) => `SELECT '${fault}' AS fault, id FROM (${rows}) AS found`)
  .join(' UNION ALL ');

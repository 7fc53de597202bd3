import type { Deadline } from '@bcps/deadline';
import type { Operation } from '@bcps/defences';
import type { Toolkit } from '@bcps/runtime';

const EXPIRE_EVERY_MS = 250;
const PRUNE_EVERY_MS = 60 * 60 * 1_000;
/** Few enough that the accounts are locked for only a few milliseconds. */
const ROWS_PER_ROUND = 100;
/** A backlog takes at most a tenth of the time, so that payments hardly notice it. */
const REST_FACTOR = 9;

/** It skips locked accounts as well as locked holds, so it never waits and never keeps a payment waiting long. */
const EXPIRE = `
  WITH expired AS (
    UPDATE cuentas.holds SET status = 'expired' WHERE id = ANY (ARRAY(
      SELECT holds.id FROM cuentas.holds JOIN cuentas.accounts ON accounts.id = account_id
      WHERE status = 'held' AND expires_at <= now()
      ORDER BY expires_at LIMIT ${ROWS_PER_ROUND} FOR NO KEY UPDATE SKIP LOCKED))
    RETURNING account_id, amount_cents
  ), freed AS (
    UPDATE cuentas.accounts SET held_cents = held_cents - total.cents
    FROM (SELECT account_id, sum(amount_cents) AS cents FROM expired GROUP BY account_id) AS total
    WHERE id = total.account_id
  )
  SELECT 1 FROM expired`;

/**
 * An ended hold is kept for 90 days, well past the 30 for which Tarjetas can still ask about it. Captured holds
 * stay with their journal entries, which are never pruned.
 */
const PRUNE = `
  DELETE FROM cuentas.holds WHERE id = ANY (ARRAY(
    SELECT id FROM cuentas.holds
    WHERE created_at < now() - interval '90 days' AND status IN ('refused', 'released', 'expired')
      AND (expires_at IS NULL OR expires_at < now() - interval '90 days')
    LIMIT ${ROWS_PER_ROUND} FOR UPDATE SKIP LOCKED))
  RETURNING id`;

/** A round that rests in proportion to how long it took, so it also eases off when Postgres is busy. */
function gently(statement: Operation<[], object[]>): (deadline: Deadline) => Promise<boolean> {
  return async (deadline) => {
    const startMs = performance.now();
    const hasMore = (await statement(deadline, [])).length === ROWS_PER_ROUND;
    if (hasMore) await deadline.sleep(Math.min((performance.now() - startMs) * REST_FACTOR, 1_000));
    return hasMore;
  };
}

/** Frees the money of holds whose time is up. Every replica runs it, and `SKIP LOCKED` shares out the rows. */
export function startExpiry({ database, every }: Toolkit): void {
  every('expire', EXPIRE_EVERY_MS, gently(database().query('expire holds', EXPIRE)));
  every('prune', PRUNE_EVERY_MS, gently(database().query('prune holds', PRUNE)));
}

import { ORPHANS_SQL, PURCHASE_KEY_SQL } from '../bank/audit.ts';
import { REVERSAL_GRACE_MS, type Books } from '../bank/books.ts';
import type { Ledger } from './messages.ts';

const READ_EVERY_MS = 400;
/** With very many orphans a reading is slow, so the next one waits nine times as long as it took. */
const REST_FACTOR = 9;
/** A hold stays new for this long: time for an earlier one to commit, and for its terminal's word to be written. */
const NEW_FOR_MS = 3_000;
const MAX_REST_MS = 10_000;

/**
 * The audit's orphans, without reading every hold. It looks at new holds, at those that are owed a release, and
 * at `lab.suspects`, where it keeps the ones that it has not yet seen approved at a terminal.
 * $1: the position after which holds are new. $2: null, for "now". $3: only holds placed since then.
 */
const LEDGER_SQL = `
WITH fresh AS (
  SELECT hold.* FROM cuentas.accounts, LATERAL (
    SELECT id, position, created_at FROM cuentas.holds
    WHERE account_id = accounts.id AND status = 'held' AND position > $1 OFFSET 0) AS hold
), anas AS (
  SELECT * FROM cuentas.holds WHERE account_id = 'acc_ana' AND status = 'held' ORDER BY position DESC LIMIT 20
), holds AS (
  -- An array hides their number from the planner, which would otherwise read whole tables to join them.
  SELECT hold.* FROM unnest(ARRAY(
    SELECT id FROM fresh WHERE created_at >= $3 UNION SELECT id FROM lab.suspects UNION SELECT id FROM anas
    UNION SELECT id FROM tarjetas.payments WHERE release_at IS NOT NULL
  )) AS candidate, LATERAL (SELECT * FROM cuentas.holds WHERE id = candidate OFFSET 0) AS hold
), payments AS NOT MATERIALIZED (
  SELECT *, ${PURCHASE_KEY_SQL} AS purchase_key FROM tarjetas.payments
), ${ORPHANS_SQL}, lasting AS (
  SELECT * FROM orphans WHERE since < now() - interval '${REVERSAL_GRACE_MS} ms'
), unsettled AS (
  SELECT id FROM witnessed WHERE is_held AND created_at >= $3
    AND (status, coalesce(saw, CASE WHEN created_at < now() - interval '2 min' THEN 'approved' END))
      IS DISTINCT FROM ('approved', 'approved')
), added AS (
  INSERT INTO lab.suspects SELECT id FROM unsettled ON CONFLICT DO NOTHING
), cleared AS (
  DELETE FROM lab.suspects WHERE id NOT IN (SELECT id FROM unsettled)
), dead AS (
  SELECT id, amount_cents AS cents, position FROM cuentas.transfers WHERE status = 'needs-review'
)
SELECT (SELECT max(position) FROM fresh)::float8 AS position,
  (SELECT json_build_object('count', count(*), 'cents', coalesce(sum(cents), 0))
   FROM lasting WHERE created_at >= $3) AS orphans,
  (SELECT balance_cents - held_cents FROM cuentas.accounts WHERE id = 'acc_ana')::float8 AS "availableCents",
  (SELECT count(*) FROM cuentas.holds WHERE account_id = 'acc_ana' AND status = 'held')::int AS "holdCount",
  (SELECT coalesce(json_agg(shown), '[]') FROM (
    SELECT id, amount_cents AS cents, extract(epoch FROM expires_at) * 1000 AS "expiresAtMs",
           id IN (SELECT id FROM lasting WHERE account_id = 'acc_ana') AS "isOrphan"
    FROM anas ORDER BY 4 DESC, position DESC LIMIT 3) AS shown) AS holds,
  (SELECT is_blocked FROM tarjetas.cards WHERE id = 'card_luis') AS "isLuisBlocked",
  (SELECT count(*) FROM cuentas.transfers WHERE status = 'pending')::int AS "pendingTransfers",
  (SELECT count(*) FROM dead)::int AS "deadLetterCount",
  (SELECT coalesce(json_agg(oldest), '[]')
   FROM (SELECT id, cents FROM dead ORDER BY position LIMIT 1) AS oldest) AS "deadLetters"`;

/** Keeps a recent reading of what a bank's database says, at a cost that does not grow with its history. */
export class LedgerWatch {
  readonly #books: Books;
  /** The last hold that each recent reading saw, oldest first. */
  readonly #positions = [{ atMs: 0, position: 0 }];
  #since: Date;
  #nextAtMs = 0;
  latest: Ledger | undefined;

  constructor(books: Books, since: Date) {
    this.#books = books;
    this.#since = since;
  }

  /** Orphans are counted from here on. The older ones are still in the audit. */
  reset(): void {
    this.#since = new Date();
  }

  /** Reads again, if it is time to. */
  async refresh(): Promise<void> {
    const startMs = Date.now();
    if (startMs < this.#nextAtMs) return;
    this.#nextAtMs = Infinity;
    this.latest = await this.read().catch(() => undefined);
    this.#nextAtMs =
      Date.now() + Math.min(MAX_REST_MS, Math.max(READ_EVERY_MS, (Date.now() - startMs) * REST_FACTOR));
  }

  async read(): Promise<Ledger | undefined> {
    const atMs = Date.now();
    while ((this.#positions[1]?.atMs ?? atMs) < atMs - NEW_FOR_MS) this.#positions.shift();
    const after = this.#positions[0]?.position ?? 0;
    const [row] = await this.#books.query<Ledger & { position: number | null }>(LEDGER_SQL, [
      after,
      null,
      this.#since,
    ]);
    if (!row) return undefined;
    const { position, ...ledger } = row;
    this.#positions.push({ atMs, position: position ?? after });
    return ledger;
  }
}

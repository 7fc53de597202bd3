import { setTimeout as sleep } from 'node:timers/promises';
import type { Deadline } from '@bcps/deadline';
import { FINDING_NAMES, FINDINGS, type Finding } from '../bank/audit.ts';
import type { Books } from '../bank/books.ts';
import type { Journal } from './journal.ts';

/** What only the terminals' own journal, or a bank left in peace, can show. */
const JOURNAL_FINDINGS = {
  approvalsAfterBlock: 'Approvals after an acknowledged block',
  brokenAnswers: 'Approvals or reversals not honoured',
  wrongCaptures: 'Captures lost or not asked for',
  wrongTransfers: 'Transfers repeated, lost or misreported',
  unfinished: 'Releases and transfers never finished',
} as const;

export const MONEY_FINDINGS = { ...FINDINGS, ...JOURNAL_FINDINGS };
export type MoneyFindings = Record<keyof typeof MONEY_FINDINGS, Finding>;

const UNFINISHED = `
  SELECT amount_cents AS cents FROM tarjetas.payments WHERE release_at IS NOT NULL
  UNION ALL SELECT amount_cents FROM cuentas.transfers WHERE status IN ('pending', 'needs-review')`;

/** $1, $2 and $3 are the journal's sales, transfers and blocks. $4 is how far Postgres's clock may be ahead. */
const CHECKS = `
WITH sales AS MATERIALIZED (
  SELECT * FROM json_to_recordset($1) AS (id text, "amountCents" bigint, saw text, reversal text, capture text)
), "approvalsAfterBlock" AS (
  SELECT amount_cents AS cents
  FROM json_to_recordset($3) AS blocks ("cardId" text, "acknowledgedAtMs" bigint)
    JOIN tarjetas.payments ON card_id = "cardId"
  WHERE extract(epoch FROM approved_at) * 1000 > "acknowledgedAtMs" + $4::float8
), "brokenAnswers" AS (
  SELECT "amountCents" AS cents FROM sales LEFT JOIN tarjetas.payments USING (id)
  WHERE CASE WHEN reversal = 'acknowledged' THEN coalesce(status NOT IN ('reversed', 'declined'), true)
             ELSE saw = 'approved' AND reversal IS NULL
                  AND (status, amount_cents) IS DISTINCT FROM ('approved', "amountCents") END
), "wrongCaptures" AS (
  -- The journal's primary key rules out a second entry for one payment.
  SELECT coalesce("amountCents", amount_cents) AS cents
  FROM sales FULL JOIN (SELECT movement_id AS id, amount_cents FROM cuentas.journal WHERE ledger = 'bank:merchants')
    AS booked USING (id)
  WHERE CASE WHEN amount_cents IS NULL THEN capture = 'acknowledged'
             ELSE capture IS NULL OR amount_cents <> "amountCents" END
), "wrongTransfers" AS (
  SELECT "amountCents" AS cents
  FROM json_to_recordset($2) AS sent ("fromAccountId" text, "toAccountId" text, "amountCents" bigint, told text)
    FULL JOIN (
      SELECT from_account_id AS "fromAccountId", to_account_id AS "toAccountId",
             journal.amount_cents AS "amountCents", count(*) AS times
      FROM cuentas.transfers JOIN cuentas.journal ON (movement_id, ledger) = (id, to_account_id) GROUP BY 1, 2, 3
    ) AS booked USING ("fromAccountId", "toAccountId", "amountCents")
  WHERE CASE WHEN times IS NULL THEN told = 'completed' ELSE times > 1 OR told IS NULL OR told = 'rejected' END
), unfinished AS (${UNFINISHED})
SELECT ${Object.keys(JOURNAL_FINDINGS)
  .map(
    (name) =>
      `(SELECT json_build_object('count', count(*), 'cents', coalesce(sum(cents), 0)) FROM "${name}") AS "${name}"`,
  )
  .join(', ')}`;

/** The most by which Postgres's clock can be ahead of `Date.now()`, which rounds down. */
export async function clockLeadMsOf(books: Books): Promise<number> {
  let leadMs = Infinity;
  for (let sample = 0; sample < 5; sample++) {
    const beforeMs = Date.now();
    const [row] = await books.query<{ ms: number }>(
      'SELECT (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS ms',
    );
    leadMs = Math.min(leadMs, (row?.ms ?? Infinity) - beforeMs);
  }
  return leadMs + 1;
}

/** Waits for the background jobs. What they leave undone within the limit, the checks report. */
export async function settle(books: Books, makesReleases: boolean, limit: Deadline): Promise<void> {
  const waiting = `
    SELECT FROM tarjetas.payments WHERE status = 'started' OR ($1 AND release_at IS NOT NULL)
    UNION ALL SELECT FROM cuentas.transfers WHERE status = 'pending' LIMIT 1`;
  while (!limit.isOver && (await books.query(waiting, [makesReleases])).length > 0) await sleep(100);
}

/** Of the holds ever placed for payments, the share whose time is up. Their expiry would hide an orphan. */
export async function expiredShareOf(books: Books): Promise<number> {
  const [row] = await books.query<{ share: number | null }>(
    'SELECT avg((expires_at <= now())::int)::float8 AS share FROM cuentas.holds',
  );
  return row?.share ?? 0;
}

/** The lab's audit, told what each terminal saw, and then the rest of the journal against the books. */
export async function checkMoney(
  books: Books,
  journal: Journal,
  clockLeadMs: number,
): Promise<MoneyFindings> {
  const { sales, transfers, blocks } = journal;
  books.record(sales, 'terminal');
  // Tables that were empty a moment ago would otherwise be joined row by row.
  await books.query('ANALYZE');
  const audit = await books.audit();
  const [found] = await books.query<Record<keyof typeof JOURNAL_FINDINGS, Finding>>(CHECKS, [
    ...[sales, transfers, blocks].map((entries) => JSON.stringify(entries)),
    clockLeadMs,
  ]);
  return {
    ...Object.fromEntries(FINDING_NAMES.map((name) => [name, audit[name]])),
    ...found,
  } as MoneyFindings;
}

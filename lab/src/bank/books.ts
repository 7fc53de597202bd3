import { setTimeout as sleep } from 'node:timers/promises';
import { migrate, postgresFailureOf } from '@bcps/runtime';
import pg from 'pg';
import type { Sighting } from '../link-messages.ts';
import { AUDIT_SQL, FINDING_NAMES, type Audit, type AuditRow } from './audit.ts';

/** Time for a reversal that is already on its way to free its money. */
export const REVERSAL_GRACE_MS = 1_500;
const MAX_UNWRITTEN = 200_000;
const PRUNE_EVERY_MS = 60 * 60_000;

/** By then the hold that a sighting was about has expired, and its payment has been pruned. */
const PRUNE = `DELETE FROM lab.sightings WHERE seen_at < now() - interval '60 days'`;

const RECORD = `
  INSERT INTO lab.sightings AS old (terminal_id, idempotency_key, saw, weight)
  SELECT DISTINCT ON (1, 2) * FROM unnest($1::text[], $2::text[], $3::text[], $4::smallint[]) ORDER BY 1, 2, 4 DESC
  ON CONFLICT (terminal_id, idempotency_key) DO UPDATE SET saw = excluded.saw, weight = excluded.weight
  WHERE excluded.weight > old.weight`;

/** The audit joins whole tables. On a young bank's stale statistics, a nested loop would take hours to do that. */
const BEGIN_AUDIT = `BEGIN READ ONLY; SET LOCAL enable_nestloop = off; SET LOCAL enable_mergejoin = off;
  SET LOCAL jit = off; SET LOCAL work_mem = '128MB'`;

const UNFINISHED = `
  SELECT (SELECT count(*) FROM tarjetas.payments WHERE release_at IS NOT NULL)::int AS "releasesOwed",
    (SELECT count(*) FROM cuentas.transfers WHERE status = 'pending' AND from_account_id = ANY ($1))::int AS "transfersPending"`;

/** The lab's own view of a bank's database. Unlike a service, it may read every schema. */
export class Books {
  readonly #url: string;
  readonly #pool: pg.Pool;
  #unwritten: (Sighting & { weight: number })[] = [];
  #writing: Promise<unknown> = Promise.resolve();
  #opened: Promise<void> | undefined;
  #pruneAtMs = 0;

  constructor(databaseUrl: string) {
    this.#url = databaseUrl;
    this.#pool = new pg.Pool({ connectionString: databaseUrl, max: 4, connectionTimeoutMillis: 5_000 });
    this.#pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  }

  async query<Row extends object>(text: string, values: unknown[] = []): Promise<Row[]> {
    await this.#whenOpen();
    return (await this.#pool.query<Row>(text, values).catch(explain)).rows;
  }

  /** If Postgres is away, they are kept and written with the next ones. */
  record(sightings: readonly Sighting[], source: 'terminal' | 'gateway'): void {
    if (sightings.length === 0 || this.#unwritten.length > MAX_UNWRITTEN) return;
    for (const sighting of sightings) {
      this.#unwritten.push({
        ...sighting,
        weight: (source === 'terminal' ? 2 : 0) + Number(sighting.saw === 'approved'),
      });
    }
    this.#flush().catch(() => undefined);
  }

  /** An orphan counts if it exists now and, being new, is still there a moment later. */
  async audit(accountIds: readonly string[] | null = null): Promise<Audit> {
    await this.#flush();
    let row = await this.#auditOnce(accountIds, null).catch(explain);
    if (row.hasRecentOrphans) {
      await sleep(REVERSAL_GRACE_MS);
      row = await this.#auditOnce(accountIds, row.asOf).catch(explain);
    }
    const { asOf, hasRecentOrphans, ...findings } = row;
    return { isClean: FINDING_NAMES.every((name) => findings[name].count === 0), ...findings };
  }

  /** Work that the bank's background jobs have still to do. */
  async unfinished(
    accountIds: readonly string[],
  ): Promise<{ releasesOwed: number; transfersPending: number }> {
    return only(await this.query(UNFINISHED, [accountIds]));
  }

  async close(): Promise<void> {
    await this.#flush().catch(() => undefined);
    await this.#pool.end();
  }

  #whenOpen(): Promise<void> {
    const folder = new URL('../../migrations', import.meta.url);
    return (this.#opened ??= migrate(this.#url, 'lab', folder).catch((error: unknown) => {
      this.#opened = undefined;
      throw error;
    }));
  }

  async #auditOnce(accountIds: readonly string[] | null, asOf: string | null): Promise<AuditRow> {
    await this.#whenOpen();
    const client = await this.#pool.connect();
    try {
      await client.query(BEGIN_AUDIT);
      return only((await client.query<AuditRow>(AUDIT_SQL, [accountIds, asOf])).rows);
    } finally {
      await client.query('ROLLBACK').finally(() => client.release());
    }
  }

  #flush(): Promise<void> {
    const write = async (): Promise<void> => {
      const batch = this.#unwritten.splice(0);
      if (batch.length === 0) return;
      const columns = (['terminalId', 'key', 'saw', 'weight'] as const).map((name) =>
        batch.map((each) => each[name]),
      );
      await this.query(RECORD, columns).catch((error: unknown) => {
        this.#unwritten = batch.concat(this.#unwritten);
        throw error;
      });
      // Only writing makes the table grow, so pruning needs no timer of its own.
      if (Date.now() < this.#pruneAtMs) return;
      this.#pruneAtMs = Date.now() + PRUNE_EVERY_MS;
      await this.query(PRUNE);
    };
    const written = this.#writing.then(write, write);
    this.#writing = written.catch(() => undefined);
    return written;
  }
}

/** Without a reason, a Postgres that has gone would be answered as a bug of ours. */
function explain(error: unknown): never {
  throw postgresFailureOf(error);
}

function only<Row>([row]: Row[]): Row {
  if (!row) throw new Error('The query returned no row');
  return row;
}

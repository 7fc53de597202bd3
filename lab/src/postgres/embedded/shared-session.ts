// PGlite is one Postgres session. @electric-sql/pglite-socket shares it out message by message, so one client's
// Bind can run another's Parse and be sent its rows. Here clients take whole turns, as under PgBouncer.
import type { Socket } from 'node:net';
import type { PGlite } from '@electric-sql/pglite';
import { copiesFromClient, endsIdle, query, requestsFrom, STARTUP, SYNC } from './wire.ts';

/** The tag with which Postgres reports that it has run a SET statement. */
const SET_COMPLETE = 'SET\0';
/** PGlite cannot wait for input in the middle of a statement. Asked to, it never answers anyone again. */
const REFUSE_COPY = query("DO $$ BEGIN RAISE 'PGlite cannot COPY FROM STDIN'; END $$");

export class SharedSession {
  readonly #db: PGlite;
  readonly #greeting: Promise<Buffer>;
  #lastTurn: Promise<void> = Promise.resolve();

  constructor(db: PGlite) {
    this.#db = db;
    this.#greeting = this.#run(STARTUP);
  }

  /**
   * Answers one client until it leaves. Its turn lasts for a request, and for as long after that as it has a
   * transaction open or holds an advisory lock. A session never waits for its own locks, so making the others
   * wait for their turn is the only thing that keeps two replicas from running one migration.
   */
  async serve(socket: Socket): Promise<void> {
    let endTurn: (() => void) | undefined;
    let mayHoldLock = false;
    let changedSettings = false;

    try {
      for await (const request of requestsFrom(socket, await this.#greeting)) {
        endTurn ??= await this.#takeTurn();
        if (socket.destroyed) break;

        const reply = await this.#run(copiesFromClient(request) ? REFUSE_COPY : request);
        socket.write(reply);

        // Both are hints, which spare ordinary statements the extra work. A false one costs only that work.
        mayHoldLock ||= /advisory_lock/i.test(request.toString('latin1'));
        changedSettings ||= reply.includes(SET_COMPLETE);
        if (!endsIdle(reply) || (mayHoldLock && (await this.#holdsAdvisoryLock()))) continue;

        if (changedSettings) await this.#run(query('RESET ALL'));
        mayHoldLock = changedSettings = false;
        endTurn();
        endTurn = undefined;
      }
    } finally {
      if (endTurn) await this.#abandonWork();
      endTurn?.();
    }
  }

  /** First come, first served. Resolves to the function that ends the turn. */
  #takeTurn(): Promise<() => void> {
    const previous = this.#lastTurn;
    return new Promise((begin) => {
      this.#lastTurn = previous.then(() => new Promise((end) => begin(end)));
    });
  }

  async #holdsAdvisoryLock(): Promise<boolean> {
    const reply = await this.#run(query("SELECT FROM pg_locks WHERE locktype = 'advisory'"));
    return !reply.includes('SELECT 0\0');
  }

  /** What Postgres does when a client goes away. */
  async #abandonWork(): Promise<void> {
    // A Sync alone would commit unfinished steps, but after a failed step Postgres ignores all until it gets one.
    for (const request of [query('ROLLBACK'), SYNC, query('ROLLBACK'), query('DISCARD ALL')]) {
      await this.#run(request);
    }
  }

  async #run(request: Buffer): Promise<Buffer> {
    const chunks: Buffer[] = [];
    // PGlite reuses the memory that it passes, hence the copy.
    await this.#db.execProtocolRawStream(request, { onRawData: (data) => chunks.push(Buffer.from(data)) });
    return Buffer.concat(chunks);
  }
}

import { connect } from 'node:net';
import { DeadlineExceeded, type Deadline } from '@bcps/deadline';
import { Slots } from '@bcps/defences';
import pg from 'pg';
import { failureOf, isRolledBack, unreachable } from './failures.ts';

export const MAX_CONNECTIONS = 16;

/** What pg keeps of a connection but leaves out of its types. */
type Client = pg.PoolClient & { processID: number; secretKey: number; host: string; port: number };

/** Every `bigint` here is an amount or a count, and far below 2^53. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** Postgres does not notice a closed socket while it waits or works. It needs a CancelRequest on a new one. */
function cancelOnServer({ host, port, processID, secretKey }: Client): void {
  const request = Buffer.alloc(16);
  [request.length, 80877102, processID, secretKey].forEach((value, index) =>
    request.writeInt32BE(value, index * 4),
  );
  const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  socket.on('error', () => undefined).setTimeout(1_000, () => socket.destroy());
  socket.resume().end(request);
}

/** A pool of connections that honours deadlines, which pg's own does not. */
export class Connections {
  readonly #pool: pg.Pool;
  /** The wait for a connection happens here, where it can be given up, and never inside pg's pool. */
  readonly #slots = new Slots(MAX_CONNECTIONS);
  readonly #canPrepare: boolean;

  constructor(url: string) {
    this.#canPrepare = !url.includes('shared_session=true');
    this.#pool = new pg.Pool({
      connectionString: url,
      max: MAX_CONNECTIONS,
      connectionTimeoutMillis: 2_000,
      idleTimeoutMillis: 30_000,
      keepAlive: true,
      types,
    });
    // Without both listeners a dropped connection ends the process. The statement on it reports the failure.
    this.#pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  }

  /**
   * Runs one statement, which is its own transaction. If the deadline ends first, its outcome is unknown.
   * The statement is written once there is a connection, so that any time left that it states is still true.
   */
  query<Row extends object>(deadline: Deadline, write: () => pg.QueryConfig): Promise<Row[]> {
    return this.#slots.run(deadline, async () => {
      let client: Client | undefined;
      let isReusable = true;
      try {
        const connected = (client = await this.#connect(deadline));
        const { name, ...statement } = write();
        const result = await deadline.race(
          () => connected.query<Row>(this.#canPrepare && name ? { name, ...statement } : statement),
          () => cancelOnServer(connected),
        );
        return result.rows;
      } catch (error) {
        const failure = failureOf(error);
        // Otherwise the statement may still be running, our cancellation may hit the next user's, or the
        // connection leads to a server that can no longer write.
        isReusable = isRolledBack(failure);
        throw failure;
      } finally {
        client?.release(!isReusable);
      }
    });
  }

  close(): Promise<void> {
    return this.#pool.end();
  }

  async #connect(deadline: Deadline): Promise<Client> {
    const connecting = this.#pool.connect() as Promise<Client>;
    try {
      return await deadline.race(() => connecting);
    } catch (error) {
      // The connection may still arrive, and would leak if nobody gave it back.
      connecting.then(
        (client) => client.release(),
        () => undefined,
      );
      // Whatever the server's objection, such as a password that has been changed, no statement was sent.
      throw error instanceof DeadlineExceeded ? error : unreachable(error);
    }
  }
}

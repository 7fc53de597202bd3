import { Deadline } from '@bcps/deadline';
import { retry, Slots, type Enforce, type Operation, type Policy } from '@bcps/defences';
import { sharing, type Guard } from '../sharing.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { Connections } from './connections.ts';
import { procedure, type ProcedureSpec } from './procedure.ts';

/**
 * Not idempotent, so only what certainly did not commit is repeated: a deadlock's victim, a refused connection.
 * No timeout: the caller's deadline bounds the wait for a connection, for a lock and for the result.
 */
const querying: Policy = { name: 'querying', defences: [retry({ attempts: 2, delayMs: 20 })] };

/** No one statement can take the whole pool, so a block, a reversal and a health check always find a connection. */
const CONNECTIONS_PER_QUERY = 2;

/** Plain SQL under deadlines. Every call is one statement and one transaction, so nothing is held between calls. */
export class Database {
  readonly #connections: Connections;
  readonly #telemetry: Telemetry;
  readonly #retrying: Guard;
  readonly #ping: Operation<[], object[]>;

  constructor(url: string, enforce: Enforce, telemetry: Telemetry) {
    this.#connections = new Connections(url);
    this.#telemetry = telemetry;
    this.#retrying = sharing(enforce, querying);
    this.#ping = this.#limited('SELECT 1');
  }

  /** A statement with `$1`-style parameters. The name is for traces. */
  query<Values extends unknown[], Row extends object = object>(
    name: string,
    text: string,
  ): Operation<Values, Row[]> {
    return this.#guard(name, this.#limited<Values, Row>(text));
  }

  /** A PL/pgSQL function that returns one value. Use it for steps that lock rows, and for busy ones. */
  procedure<Input, Output>(name: string, spec: ProcedureSpec<Input>): Operation<Input, Output> {
    return this.#guard(name, procedure<Input, Output>(this.#connections, name, spec));
  }

  isReachable(): Promise<boolean> {
    return this.#ping(Deadline.after(1_000), []).then(
      () => true,
      () => false,
    );
  }

  close(): Promise<void> {
    return this.#connections.close();
  }

  #limited<Values extends unknown[], Row extends object>(text: string): Operation<Values, Row[]> {
    const share = new Slots(CONNECTIONS_PER_QUERY);
    return (deadline, values) =>
      share.run(deadline, () => this.#connections.query<Row>(deadline, () => ({ text, values })));
  }

  #guard<Input, Output>(name: string, statement: Operation<Input, Output>): Operation<Input, Output> {
    return this.#retrying(this.#telemetry.observe('postgres', name, statement));
  }
}

import { Slots, type Operation } from '@bcps/defences';
import type { Connections } from './connections.ts';
import { Convoy, whileAnyoneWaits, type Passenger } from './convoy.ts';
import { isRolledBack } from './failures.ts';

export interface ProcedureSpec<Input> {
  /** The inputs to pass, in the order of the function's parameters, with their SQL types. */
  readonly takes: Readonly<
    Partial<Record<keyof Input & string, 'text' | 'bigint' | 'boolean' | 'timestamptz'>>
  >;
  /** Passes the caller's deadline as one more parameter: a `timestamptz` on the database's own clock. */
  readonly takesDeadline?: boolean;
  /** Names the row that a call may have to wait for. Calls that name the same one wait together. */
  readonly locks: (input: Input) => string;
  /**
   * Gives up on a locked row this soon, even with time left. The failure then says "this row is busy", which a
   * caller that had to time out would take for "this service is down".
   */
  readonly maxLockWaitMs?: number;
}

/** Long enough for another replica's commit, and too short for anyone else's payment to notice. */
const SHARED_LOCK_WAIT_MS = 20;
/** Postgres reads a timeout of 0 as "none", and a row must fall due even if its caller would wait for ever. */
const boundedMs = (ms: number): number => Math.min(Math.max(Math.floor(ms), 1), 60_000);
/** How many of the pool's connections one procedure may leave waiting for locks. */
const MAX_WAITING_CONNECTIONS = 2;

/** They last for this statement only, so they suit a connection pooler too. */
const SETTINGS = `
  set_config('lock_timeout', $1, true) AS lock_timeout,
  -- Otherwise a plan that was cached while a table was empty goes on scanning it as it grows.
  set_config('enable_seqscan', 'off', true) AS scans,
  -- Whatever the server's default, an answer must never be given for a commit that a crash can undo.
  set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true) AS commits`;

function sqlOf<Input>(name: string, { takes, takesDeadline }: ProcedureSpec<Input>): string {
  const values = Object.values<string | undefined>(takes).map(
    (type, index) => `(call->>${index + 1})::${String(type)}`,
  );
  if (takesDeadline) values.push(`statement_timestamp() + (call->>0)::int * interval '1 ms'`);
  return `SELECT ${name}(${values.join(', ')}) AS output
    FROM ${SETTINGS}, jsonb_array_elements($2) WITH ORDINALITY AS calls (call, position)
    ORDER BY position`;
}

/**
 * Calls a PL/pgSQL function. Concurrent calls share one round trip and one commit, which is where most of a
 * payment's time would go. Sharing never spreads trouble: the shared trip barely waits for a lock, and if
 * Postgres refuses it, each call is made again in the company of only those that want the same row.
 */
export function procedure<Input, Output>(
  connections: Connections,
  name: string,
  spec: ProcedureSpec<Input>,
): Operation<Input, Output> {
  type Call = Passenger<Input, Output>;
  const text = sqlOf(name, spec);
  const fields = Object.keys(spec.takes) as (keyof Input)[];
  const waitingRoom = new Slots(MAX_WAITING_CONNECTIONS);
  const sidings = new Map<string, Convoy<Input, Output>>();

  /** Replicas that take their locks in the same order cannot deadlock. Calls for one row keep their turn. */
  function byRow(one: Call, other: Call): number {
    const [first, second] = [spec.locks(one.input), spec.locks(other.input)];
    return first < second ? -1 : Number(first > second);
  }

  function patienceMsOf({ deadline, boardedAtMs }: Call): number {
    return Math.min(deadline.remainingMs, boardedAtMs + (spec.maxLockWaitMs ?? Infinity) - performance.now());
  }

  /** Settles the calls. If Postgres rolls them back and they can be tried another way, returns them instead. */
  async function send(boarded: Call[], isPatient: boolean): Promise<Call[]> {
    const calls = boarded.filter(({ deadline }) => !deadline.isOver).sort(byRow);
    if (calls.length === 0) return [];
    const { deadline, done } = whileAnyoneWaits(calls);
    const statement = (): { name: string; text: string; values: unknown[] } => {
      const rows = calls.map((call) => [
        boundedMs(call.deadline.remainingMs),
        ...fields.map((key) => call.input[key]),
      ]);
      const lockWaitMs = isPatient ? boundedMs(Math.min(...calls.map(patienceMsOf))) : SHARED_LOCK_WAIT_MS;
      return { name, text, values: [String(lockWaitMs), JSON.stringify(rows)] };
    };
    const query = (): Promise<{ output: Output }[]> => connections.query(deadline, statement);
    try {
      const rows = await (isPatient ? waitingRoom.run(deadline, query) : query());
      rows.forEach(({ output }, index) => calls[index]?.resolve(output));
    } catch (error) {
      if (isRolledBack(error) && (!isPatient || calls.length > 1)) return calls;
      for (const call of calls) call.reject(error);
    } finally {
      done();
    }
    return [];
  }

  function sidetrack(call: Call): void {
    const row = spec.locks(call.input);
    let siding = sidings.get(row);
    if (!siding) {
      const travel = async (calls: Call[]): Promise<void> => {
        // Briefly first: most calls only shared a trip with a locked row, and must not queue behind its waiters.
        const stuck = await send(calls, false);
        for (const alone of await send(stuck, true)) await send([alone], true);
      };
      sidings.set(row, (siding = new Convoy(travel, () => sidings.delete(row))));
    }
    siding.board(call);
  }

  const mainLine = new Convoy<Input, Output>(async (calls) => (await send(calls, false)).forEach(sidetrack));

  return (deadline, input) =>
    deadline.race(
      () =>
        new Promise((resolve, reject) => {
          const call = { deadline, input, boardedAtMs: performance.now(), resolve, reject };
          (sidings.get(spec.locks(input)) ?? mainLine).board(call);
        }),
    );
}

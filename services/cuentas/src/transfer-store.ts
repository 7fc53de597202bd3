import { found, type Page, type Transfer, type TransferOrder } from '@bcps/contracts';
import type { Operation } from '@bcps/defences';
import { idFrom, type Database } from '@bcps/runtime';
import { boundsOf, pageFrom, type PageRequest, type Positioned } from './paging.ts';

/** A change that is asked for. The row has the last word, since it may be final already. */
export interface Step extends Pick<Transfer, 'id' | 'status' | 'reason'> {
  waitMs?: number;
  isOperator?: boolean;
}

type Start = { isNew: boolean; isRunning: boolean; transfer: Transfer };

export interface Transfers {
  start: Operation<TransferOrder, Start>;
  advance: Operation<Step, Transfer>;
  find: Operation<{ id: string }, Transfer>;
  list: Operation<PageRequest & { status?: string | undefined }, Page<Transfer>>;
  /** Takes up to this many transfers that are due, and counts a try for each. */
  takeDue: Operation<number, Transfer[]>;
}

const FIND = 'SELECT cuentas.describe(transfers) AS item FROM cuentas.transfers WHERE id = $1';

const LIST = `
  SELECT position, cuentas.describe(transfers) AS item FROM cuentas.transfers
  WHERE position > $1 AND status IN ('pending', 'needs-review') AND status = coalesce($3, status)
  ORDER BY position LIMIT $2`;

/** A transfer that has been taken comes due again, in case the replica that took it dies. */
const TAKE_DUE = `
  UPDATE cuentas.transfers SET tries = tries + 1, next_try_at = now() + interval '15 s'
  WHERE id = ANY (ARRAY(
    SELECT id FROM cuentas.transfers WHERE status = 'pending' AND next_try_at <= now()
    ORDER BY next_try_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED))
  RETURNING cuentas.describe(transfers) AS item`;

export function transferStore(database: Database): Transfers {
  const start = database.procedure<TransferOrder & { id: string }, Start>('cuentas.start_transfer', {
    takes: { id: 'text', fromAccountId: 'text', toAccountId: 'text', amountCents: 'bigint' },
    takesDeadline: true,
    locks: ({ fromAccountId }) => fromAccountId,
  });
  const advance = database.procedure<Step, Transfer | null>('cuentas.advance_transfer', {
    takes: { id: 'text', status: 'text', reason: 'text', waitMs: 'bigint', isOperator: 'boolean' },
    locks: ({ id }) => id,
  });
  const find = database.query<[string], { item: Transfer }>('find transfer', FIND);
  const list = database.query<[string, number, string | undefined], Positioned<Transfer>>(
    'list transfers',
    LIST,
  );
  const takeDue = database.query<[number], { item: Transfer }>('take due transfers', TAKE_DUE);

  return {
    start: (deadline, order) =>
      start(deadline, { ...order, id: idFrom('trf', order.fromAccountId, order.idempotencyKey) }),
    advance: async (deadline, step) =>
      found(await advance(deadline, { waitMs: 0, isOperator: false, ...step }), 'transfer', step.id),
    find: async (deadline, { id }) => found((await find(deadline, [id]))[0], 'transfer', id).item,
    list: async (deadline, request) =>
      pageFrom(await list(deadline, [...boundsOf(request), request.status]), request),
    takeDue: async (deadline, limit) => (await takeDue(deadline, [limit])).map(({ item }) => item),
  };
}

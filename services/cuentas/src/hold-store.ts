import { found, Problem, type Hold, type HoldRequest, type Page } from '@bcps/contracts';
import type { Operation } from '@bcps/defences';
import type { Database } from '@bcps/runtime';
import { boundsOf, pageFrom, type PageRequest, type Positioned } from './paging.ts';

type Named = { id: string };
export type Placement = HoldRequest & { ttlMs: number };

export interface Holds {
  place: Operation<Placement, Hold>;
  capture: Operation<Named, Hold>;
  release: Operation<Named, Hold>;
  find: Operation<Named, Hold>;
  list: Operation<Named & PageRequest, Page<Hold>>;
}

const LIST = `
  SELECT position, cuentas.describe(holds) AS item FROM cuentas.holds
  WHERE position > $1 AND account_id = $3 AND status = 'held' ORDER BY position LIMIT $2`;

export function holdStore(database: Database): Holds {
  const byId = { takes: { id: 'text' }, locks: ({ id }: Named) => id } as const;
  const place = database.procedure<Placement, Hold>('cuentas.place_hold', {
    takes: { id: 'text', accountId: 'text', amountCents: 'bigint', ttlMs: 'bigint' },
    takesDeadline: true,
    locks: ({ accountId }) => accountId,
    // Twice this, for the retry, fits in Tarjetas's timeout. So one locked account cannot open its breaker.
    maxLockWaitMs: 300,
  });
  const capture = database.procedure<Named, { isTaken: boolean; hold: Hold | null }>(
    'cuentas.capture_hold',
    byId,
  );
  const find = database.procedure<Named, Hold | null>('cuentas.find_hold', byId);
  const list = database.query<[string, number, string], Positioned<Hold>>('list holds', LIST);

  return {
    async place(deadline, placement) {
      const hold = await place(deadline, placement);
      const isTheSame = hold.accountId === placement.accountId && hold.amountCents === placement.amountCents;
      if (hold.status === 'held' && !isTheSame) {
        throw new Problem('key-reused', `Hold ${hold.id} is for another account or amount`);
      }
      return hold;
    },
    async capture(deadline, { id }) {
      const { isTaken, hold } = await capture(deadline, { id });
      if (isTaken && hold) return hold;
      throw new Problem(
        'conflict',
        `The hold for ${id} is ${hold?.status ?? 'missing'}, so it cannot be captured`,
      );
    },
    release: database.procedure<Named, Hold>('cuentas.release_hold', byId),
    find: async (deadline, { id }) => found(await find(deadline, { id }), 'hold', id),
    list: async (deadline, request) =>
      pageFrom(await list(deadline, [...boundsOf(request), request.id]), request),
  };
}

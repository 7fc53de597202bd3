import { found, type Card } from '@bcps/contracts';
import type { Operation } from '@bcps/defences';
import { randomId, type Database } from '@bcps/runtime';

export interface Cards {
  issue: Operation<string, Card>;
  find: Operation<string, Card>;
  setBlocked: Operation<Pick<Card, 'id' | 'isBlocked'>, Card>;
}

export function cardStore(database: Database): Cards {
  const insert = database.query('issue card', 'INSERT INTO tarjetas.cards (id, account_id) VALUES ($1, $2)');
  const select = database.query<[string], Card>(
    'find card',
    'SELECT id, account_id AS "accountId", is_blocked AS "isBlocked" FROM tarjetas.cards WHERE id = $1',
  );
  const setBlocked = database.procedure<Pick<Card, 'id' | 'isBlocked'>, Card | null>('tarjetas.set_blocked', {
    takes: { id: 'text', isBlocked: 'boolean' },
    locks: ({ id }) => id,
  });

  return {
    async issue(deadline, accountId) {
      const id = randomId('card');
      await insert(deadline, [id, accountId]);
      return { id, accountId, isBlocked: false };
    },
    find: async (deadline, id) => found((await select(deadline, [id]))[0], 'card', id),
    setBlocked: async (deadline, change) => found(await setBlocked(deadline, change), 'card', change.id),
  };
}

import type { Suspect } from '@bcps/contracts';
import type { Operation } from '@bcps/defences';
import type { Database } from '@bcps/runtime';

export interface DenyList {
  includes: Operation<Suspect, boolean>;
  add: Operation<Suspect, unknown>;
  remove: Operation<Suspect, unknown>;
}

export function denyListStore(database: Database): DenyList {
  const insert = database.query(
    'deny',
    'INSERT INTO antifraude.deny_list VALUES ($1, $2) ON CONFLICT DO NOTHING',
  );
  const remove = database.query('allow', 'DELETE FROM antifraude.deny_list WHERE kind = $1 AND id = $2');
  return {
    // Read every time, with no cache: a terminal that has just been denied is denied by every replica.
    includes: database.procedure<Suspect, boolean>('antifraude.is_denied', {
      takes: { kind: 'text', id: 'text' },
      locks: ({ kind }) => kind,
    }),
    add: (deadline, { kind, id }) => insert(deadline, [kind, id]),
    remove: (deadline, { kind, id }) => remove(deadline, [kind, id]),
  };
}

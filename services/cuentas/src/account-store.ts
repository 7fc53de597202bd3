import { found, type Account } from '@bcps/contracts';
import type { Operation } from '@bcps/defences';
import { randomId, type Database } from '@bcps/runtime';

type Opening = Pick<Account, 'holder' | 'balanceCents'>;

export interface Accounts {
  open: Operation<Opening, Account>;
  find: Operation<{ id: string }, Account>;
}

export function accountStore(database: Database): Accounts {
  const locks = ({ id }: { id: string }): string => id;
  const open = database.procedure<Opening & { id: string }, Account>('cuentas.open_account', {
    takes: { id: 'text', holder: 'text', balanceCents: 'bigint' },
    locks,
  });
  const find = database.procedure<{ id: string }, Account | null>('cuentas.find_account', {
    takes: { id: 'text' },
    locks,
  });

  return {
    open: (deadline, opening) => open(deadline, { ...opening, id: randomId('acc') }),
    find: async (deadline, { id }) => found(await find(deadline, { id }), 'account', id),
  };
}

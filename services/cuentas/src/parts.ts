import type { Validation, Verdict } from '@bcps/contracts';
import type { Operation, Unknown } from '@bcps/defences';
import type { Accounts } from './account-store.ts';
import type { Holds } from './hold-store.ts';
import type { Transfers } from './transfer-store.ts';

/** What Cuentas's use cases work with. */
export interface Parts {
  readonly accounts: Accounts;
  readonly holds: Holds;
  readonly transfers: Transfers;
  readonly antifraude: { validate: Operation<Validation, Verdict | Unknown> };
}

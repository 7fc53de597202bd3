import { cuentasApi, Problem, type Hold, type HoldRequest } from '@bcps/contracts';
import type { Operation, Unknown } from '@bcps/defences';
import type { Toolkit } from '@bcps/runtime';
import * as policies from './policies.ts';

export interface Cuentas {
  placeHold: Operation<HoldRequest, Hold | Unknown>;
  findHold: Operation<{ id: string }, Hold>;
  captureHold: Operation<{ id: string }, Hold>;
  releaseHold: Operation<{ id: string }, Hold>;
  hasAccount: Operation<string, boolean>;
}

export function cuentasClient({ enforce, peer }: Toolkit): Cuentas {
  const cuentas = peer('cuentas');
  const findAccount = enforce(policies.consulting('account'), cuentas.operation(cuentasApi.findAccount));
  return {
    placeHold: enforce(policies.holding, cuentas.operation(cuentasApi.placeHold)),
    findHold: enforce(policies.consulting('hold'), cuentas.operation(cuentasApi.findHold)),
    captureHold: enforce(policies.capturingHold, cuentas.operation(cuentasApi.captureHold)),
    releaseHold: enforce(policies.releasing, cuentas.operation(cuentasApi.releaseHold)),
    async hasAccount(deadline, id) {
      try {
        await findAccount(deadline, { id });
        return true;
      } catch (error) {
        if (error instanceof Problem && error.type === 'not-found') return false;
        throw error;
      }
    },
  };
}

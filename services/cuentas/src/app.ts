import { antifraudeApi } from '@bcps/contracts';
import type { Service } from '@bcps/runtime';
import { accountStore } from './account-store.ts';
import { startExpiry } from './expiry.ts';
import { holdStore } from './hold-store.ts';
import * as policies from './policies.ts';
import { startReconciler } from './reconciler.ts';
import { routesOf } from './routes.ts';
import { transferStore } from './transfer-store.ts';

export const cuentas: Service = {
  name: 'cuentas',
  migrations: new URL('../migrations', import.meta.url),
  build(toolkit) {
    const { database, enforce, peer } = toolkit;
    const parts = {
      accounts: accountStore(database()),
      holds: holdStore(database()),
      transfers: transferStore(database()),
      antifraude: {
        validate: enforce(policies.validating, peer('antifraude').operation(antifraudeApi.validate)),
      },
    };
    startExpiry(toolkit);
    startReconciler(toolkit, parts);
    return routesOf(parts, enforce);
  },
};

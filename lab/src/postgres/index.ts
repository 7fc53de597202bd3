import { UsageError } from '../usage-error.ts';
import { startKeeper } from './keeper-client.ts';
import { choosePlan } from './plan.ts';
import type { Postgres, PostgresOptions } from './postgres.ts';
import { useServer } from './server.ts';

export type { Postgres, PostgresOptions, PostgresSource } from './postgres.ts';

/** A bank's name ends up in a database's and a directory's, so it has to suit both on every system. */
const BANK_NAME = /^[a-z0-9][a-z0-9_-]{0,39}$/;

export async function startPostgres(options: PostgresOptions = {}): Promise<Postgres> {
  const plan = await choosePlan(options);
  const provider = plan.source === 'server' ? await useServer(plan) : await startKeeper(plan, options.env);
  const databases = new Map<string, Promise<string>>();
  let stopping: Promise<void> | undefined;

  function assertRunning(): void {
    if (stopping) throw new Error('Postgres has been stopped.');
  }

  return {
    source: plan.source,
    description: provider.description,
    lost: provider.lost ?? new Promise(() => undefined),

    async database(bank) {
      assertRunning();
      if (!BANK_NAME.test(bank)) {
        throw new UsageError(
          `"${bank}" cannot name a bank. Use up to 40 lowercase letters, digits, - and _.`,
        );
      }
      const url =
        databases.get(bank) ??
        provider.database(bank).catch((error: unknown) => {
          databases.delete(bank);
          throw error;
        });
      databases.set(bank, url);
      return url;
    },

    async crash() {
      assertRunning();
      if (!provider.crash) {
        throw new UsageError(
          `Only a local Postgres can be crashed, and this is ${provider.description}. ` +
            'Install Postgres and set BCPS_POSTGRES=local.',
        );
      }
      await provider.crash();
    },

    stop() {
      // A database that is still being created would otherwise appear after the clean-up.
      stopping ??= Promise.allSettled(databases.values()).then(() => provider.stop());
      return stopping;
    },
  };
}

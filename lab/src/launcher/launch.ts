import { SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import { Cancellation, Deadline } from '@bcps/deadline';
import { urlVariableOf } from '@bcps/runtime';
import { Bank, type Urls } from '../bank/bank.ts';
import { startPostgres, type Postgres } from '../postgres/index.ts';
import { serveLab } from '../server/server.ts';
import type { Sharing } from '../server/sharing.ts';
import type { Settings } from '../settings/schema.ts';
import { findPorts } from './ports.ts';
import { Replica, type ReplicaSpec } from './replica.ts';

export interface LaunchOptions {
  /** The lab's. The services take those that follow, and 0 means any that are free. */
  readonly port: number;
  readonly banks: readonly string[];
  readonly replicas?: number;
  /** Without it, nothing is kept. */
  readonly dataDir?: string;
  readonly settings?: Settings | undefined;
  /** Further addresses at which the services reach each other, besides the replicas' own. */
  readonly detours?: Partial<Urls>;
  /** Opens the lab to other machines that have one of these tokens. The services stay on loopback. */
  readonly sharing?: Sharing | undefined;
  readonly onOutput?: ReplicaSpec['onOutput'];
  readonly onDeath?: ReplicaSpec['onDeath'];
}

export interface Launched {
  readonly url: string;
  readonly postgres: Postgres;
  readonly banks: readonly Bank[];
  readonly replicas: readonly Replica[];
  /** Drains the services, and then stops the lab and Postgres. */
  stop(): Promise<void>;
}

const READY_WITHIN_MS = 90_000;

/** Starts Postgres, the lab, and each bank's services as real processes. Resolves when all are ready. */
export async function launch(options: LaunchOptions): Promise<Launched> {
  const { replicas: copies = 1, dataDir, sharing, onOutput = () => undefined } = options;
  const [labPort = 0, ...ports] = await findPorts(
    options.port,
    1 + options.banks.length * copies * SERVICE_NAMES.length,
  );
  const places = options.banks
    .flatMap((bank) =>
      Array.from({ length: copies }, () => SERVICE_NAMES.map((service) => ({ bank, service }))).flat(),
    )
    .map((place, index) => ({ ...place, port: ports[index] ?? 0 }));
  const urlsOf = (bank: string): Urls => {
    const of = (service: ServiceName): string[] =>
      places
        .filter((place) => place.bank === bank && place.service === service)
        .map(({ port }) => `http://127.0.0.1:${port}`);
    return Object.fromEntries(SERVICE_NAMES.map((service) => [service, of(service)])) as Record<
      ServiceName,
      string[]
    >;
  };

  const undo: (() => Promise<unknown>)[] = [];
  const stop = async (): Promise<void> => {
    for (let step = undo.pop(); step; step = undo.pop()) await step().catch(() => undefined);
  };
  try {
    const postgres = await startPostgres(dataDir === undefined ? {} : { dataDir });
    undo.push(() => postgres.stop());
    const banks = await Promise.all(
      options.banks.map(
        async (name) =>
          new Bank(
            { name, databaseUrl: await postgres.database(name), urls: urlsOf(name) },
            options.settings,
          ),
      ),
    );
    undo.push(() => Promise.all(banks.map((bank) => bank.close())));
    const lab = await serveLab(banks, { host: sharing ? '0.0.0.0' : '127.0.0.1', port: labPort, sharing });
    undo.push(() => lab.close());
    const url = `http://127.0.0.1:${lab.port}`;

    const died = new Cancellation();
    let casualty: Replica | undefined;
    const replicas = banks.flatMap(({ address }) => {
      const peers = Object.fromEntries(
        SERVICE_NAMES.map((service) => [
          urlVariableOf(service),
          [...address.urls[service], ...(options.detours?.[service] ?? [])].join(','),
        ]),
      );
      const env = { ...process.env, ...peers, LAB_URL: url, DATABASE_URL: address.databaseUrl };
      const onDeath: ReplicaSpec['onDeath'] = (replica, cause) => {
        casualty ??= replica;
        died.cancel();
        options.onDeath?.(replica, cause);
      };
      return places
        .filter(({ bank }) => bank === address.name)
        .map((place) => new Replica({ ...place, env, onOutput, onDeath }));
    });
    // Callers stop before what they call, so that the payments under way can finish.
    for (const service of ['antifraude', 'cuentas', 'tarjetas', 'tpv-gateway']) {
      undo.push(() =>
        Promise.all(replicas.filter(({ spec }) => spec.service === service).map((replica) => replica.stop())),
      );
    }

    const limit = Deadline.after(READY_WITHIN_MS).cancelledBy(died);
    for (const { hosts, name } of banks) {
      const isReady = (): boolean =>
        SERVICE_NAMES.every((service) => hosts.readyOf(service).length >= copies);
      if (await hosts.until(isReady, limit)) continue;
      throw new Error(
        casualty
          ? `${casualty.spec.service} could not start:\n${casualty.lastOutput}`
          : `The bank ${name} did not become ready`,
      );
    }
    return { url, postgres, banks, replicas, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

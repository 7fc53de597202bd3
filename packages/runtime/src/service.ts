import { Problem, type ServiceName } from '@bcps/contracts';
import { Cancellation, Deadline } from '@bcps/deadline';
import type { Enforce, Guarded } from '@bcps/defences';
import { Peer } from './calling/peer.ts';
import { BadConfig, type Config } from './config.ts';
import { Jobs } from './jobs.ts';
import { Database } from './postgres/database.ts';
import { migrateWhenReachable } from './postgres/migrate.ts';
import type { Route } from './serving/route.ts';
import { serve } from './serving/server.ts';
import { Telemetry } from './telemetry/telemetry.ts';
import type { Tracing } from './telemetry/tracing.ts';

/** What a service is built from. Whatever it takes from here is closed for it when it stops. */
export interface Toolkit {
  readonly enforce: Enforce;
  readonly database: () => Database;
  readonly peer: (name: ServiceName) => Peer;
  readonly every: Jobs['every'];
}

export interface Service {
  readonly name: ServiceName;
  /** The folder of SQL files for the schema that bears the service's name. */
  readonly migrations?: URL;
  build(toolkit: Toolkit): Route[];
}

export interface ServiceOptions {
  readonly config: Config;
  readonly enforce: Enforce;
  readonly tracing?: Tracing | undefined;
}

export interface RunningService {
  readonly url: string;
  /** Resolves once its schema is migrated. Until then it is alive, and answers 503. */
  readonly ready: Promise<void>;
  /** Finishes the requests under way, then closes everything. */
  stop(): Promise<void>;
}

/** A restarted replica is ready within moments, so an early request waits rather than fails. */
const START_UP_WAIT_MS = 1_000;

export async function startService(service: Service, options: ServiceOptions): Promise<RunningService> {
  const { config } = options;
  const databaseUrl = (): string => {
    if (!config.databaseUrl)
      throw new BadConfig(`${service.name} needs DATABASE_URL, a Postgres connection string`);
    return config.databaseUrl;
  };
  const telemetry = new Telemetry(service.name, config.logLevel, options.tracing);
  const jobs = new Jobs(telemetry);
  const opened: (Peer | Database | Guarded<never, unknown>)[] = [];
  const keep = <Resource extends (typeof opened)[number]>(resource: Resource): Resource => {
    opened.push(resource);
    return resource;
  };

  const enforce: Enforce = (policy, operation) => {
    const guarded = keep(options.enforce(policy, operation, { notify: telemetry.listenerFor(policy.name) }));
    telemetry.metrics.watch(policy.name, guarded);
    return guarded;
  };
  let database: Database | undefined;
  const routes = service.build({
    enforce,
    database: () => (database ??= keep(new Database(databaseUrl(), enforce, telemetry))),
    peer: (name) => keep(new Peer(name, config.peers[name], telemetry)),
    every: (name, intervalMs, round) => jobs.every(name, intervalMs, round),
  });

  const close = async (): Promise<void> => {
    await Promise.all(opened.map(async (resource) => resource.close()));
    await telemetry.close();
  };

  const stopping = new Cancellation();
  let isReady = false;
  const server = await serve(service.name, routes, config, telemetry, {
    whenStarted: (deadline) => (isReady ? undefined : waitFor(ready, deadline, service.name)),
    isHealthy: async () => isReady && !stopping.aborted && (await (database?.isReachable() ?? true)),
  }).catch(async (error: unknown) => {
    await close();
    throw error;
  });

  async function prepare(lifetime: Deadline): Promise<void> {
    if (service.migrations) {
      await migrateWhenReachable(lifetime, databaseUrl(), service.name, service.migrations, telemetry);
    }
    if (lifetime.isOver) return;
    jobs.start();
    isReady = true;
    telemetry.log.info({ url: server.url }, 'ready');
  }
  const ready = prepare(Deadline.endless.cancelledBy(stopping));

  async function stop(): Promise<void> {
    stopping.cancel();
    await server.drain();
    await jobs.stop();
    await close();
  }
  let stopped: Promise<void> | undefined;
  return { url: server.url, ready, stop: () => (stopped ??= stop()) };
}

async function waitFor(ready: Promise<void>, deadline: Deadline, name: ServiceName): Promise<void> {
  try {
    await deadline.atMost(START_UP_WAIT_MS).race(() => ready);
  } catch {
    throw new Problem('unavailable', `${name} is waiting for Postgres`);
  }
}

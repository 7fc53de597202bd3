import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import { Deadline } from '../../packages/deadline/src/index.ts';
import { antifraude } from '../../services/antifraude/src/app.ts';
import { cuentas } from '../../services/cuentas/src/app.ts';
import { tarjetas } from '../../services/tarjetas/src/app.ts';
import { gateway } from '../../services/tpv-gateway/src/app.ts';
import { FAULTS_IN_THE_BOOKS } from './books.ts';
import { newCustomer } from './customer.ts';
import { startHttpProxy } from './http-proxy.ts';
import { inProcess } from './in-process.ts';
import { startPostgresProxy } from './postgres-proxy.ts';
import { freshDatabase } from './postgres.ts';
import { spawnService } from './processes.ts';
import { inspect } from './sql.ts';
import { eventually, gate, times } from './waiting.ts';

/** Each comes after the services that it calls. */
export const SERVICES = { antifraude, cuentas, tarjetas, gateway };

/**
 * One bank for the tests of a file. After each test it is put right, and its books must balance.
 *
 * - `bundled`: the services to run as processes. The others run in this one.
 * - `replicas`: how many of each service.
 * - `proxied`: the services, or `postgres`, that are reached through `bank.proxies[name]`.
 * - `without`: defences to leave out, where a breaker opened by one test would decide the next.
 * - `numbers`: other numbers for a defence, by its name.
 * - `env`: more variables for every service.
 */
export function useBank({
  bundled = [],
  replicas = {},
  proxied = [],
  without = [],
  numbers = {},
  env = {},
} = {}) {
  const host = inProcess(without, numbers);
  const closers = [];
  const gates = [];
  const bank = {
    env: { ...env },
    replicas: {},
    proxies: {},
    intercept: host.intercept,
    pause: host.pause,
    resume: host.resume,
    runJob: (name) => host.runJob(name, Deadline.after(10_000)),
    customer: (balanceCents) => newCustomer(bank, balanceCents),
    /** Waits until nothing is owed, and checks the books. */
    settled: () => eventually(async () => expect(await bank.sql(FAULTS_IN_THE_BOOKS)).toEqual([])),

    /** Starts a replica, or starts it again on the port that it had. */
    async start(key, index = 0) {
      const before = bank.replicas[key][index];
      const env = { ...bank.env, PORT: before ? new URL(before.url).port : '0' };
      const service = SERVICES[key];
      const starting = bundled.includes(key)
        ? spawnService(service.name, env)
        : await host.start(service, env);
      closers.push(() => starting.stop());
      bank.replicas[key][index] = (await starting.ready) ?? starting;
      bank[key] = bank.replicas[key][0];
    },

    gate() {
      gates.push(gate());
      return gates.at(-1);
    },
    /** Holds up the calls of a policy just before they are made. */
    gateBefore(policy) {
      const stop = bank.gate();
      host.intercept(policy, (deadline, input, next) => stop.pass(input).then(() => next(deadline, input)));
      return stop;
    },
    /** Holds up the answers to the calls of a policy. */
    gateAfter(policy) {
      const stop = bank.gate();
      host.intercept(policy, (deadline, input, next) =>
        next(deadline, input).finally(() => stop.pass(input)),
      );
      return stop;
    },
  };

  beforeAll(async () => {
    const database = await freshDatabase();
    Object.assign(bank, inspect(database.url));
    closers.push(database.drop, bank.close);
    bank.env.DATABASE_URL = database.url;
    if (proxied.includes('postgres')) {
      bank.proxies.postgres = await startPostgresProxy(database.url);
      closers.push(bank.proxies.postgres.stop);
      bank.env.DATABASE_URL = bank.proxies.postgres.url;
    }
    for (const key of Object.keys(SERVICES)) {
      bank.replicas[key] = [];
      await times(replicas[key] ?? 1, (index) => bank.start(key, index));
      if (proxied.includes(key)) {
        bank.proxies[key] = await startHttpProxy(bank[key].url);
        closers.push(bank.proxies[key].stop);
      }
      const doors = bank.proxies[key] ? [bank.proxies[key]] : bank.replicas[key];
      bank.env[`${key.toUpperCase()}_URL`] = doors.map(({ url }) => url).join();
    }
  }, 90_000);

  afterEach(async () => {
    host.reset();
    for (const { open } of gates.splice(0)) open();
    for (const proxy of Object.values(bank.proxies)) proxy.reset?.();
    await bank.commitAll();
    await bank.settled();
  });

  afterAll(async () => {
    for (const close of closers.reverse()) await close();
  });
  return bank;
}

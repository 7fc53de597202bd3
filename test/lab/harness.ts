import { afterAll, beforeAll, beforeEach, expect } from '@jest/globals';
import { gaugeOf, slotUseOf } from '../../lab/src/bank/gauges.ts';
import { launch } from '../../lab/src/launcher/launch.ts';
import { Recorder } from '../../lab/src/lessons/recorder.ts';
import { patchFromDotted } from '../../lab/src/settings/dotted.ts';
import { newCustomer } from '../support/customer.ts';
import { clientOf, request } from '../support/http.ts';
import { inspect } from '../support/sql.ts';
import { eventually } from '../support/waiting.ts';

/** The variables that put a launcher on the Postgres that the tests share, or on PGlite where there is none. */
export const SHARED_POSTGRES = process.env.TEST_DATABASE_URL
  ? { BCPS_POSTGRES: 'server', DATABASE_URL: process.env.TEST_DATABASE_URL }
  : { BCPS_POSTGRES: 'embedded' };

/** No defences and no delay, and so much patience that a busy machine never runs out of it. */
const BARE = 'preset=naive deadline=true terminal.timeout=30s faults.antifraude.latency=0';

/** Dotted assignments, as `bcps set` takes them, with spaces between. */
const assignmentsIn = (text) => text.trim().split(/\s+(?=[\w.-]+=)/);

async function startLab({ postgres = SHARED_POSTGRES, ...options }) {
  Object.assign(process.env, postgres);
  const launched = await launch({ port: 0, banks: ['main'], ...options });
  const [bank] = launched.banks;
  const { urls, databaseUrl } = bank.address;
  const database = inspect(databaseUrl);
  const caughtUp =
    (read) =>
    async (...names) => (await bank.catchUp(), read(...names));
  let recorder = new Recorder(bank.hosts);
  let callers = [];

  const lab = {
    launched,
    bank,
    api: clientOf(launched.url),
    gateway: clientOf(urls['tpv-gateway'][0]),
    tarjetas: clientOf(urls.tarjetas[0]),
    antifraude: clientOf(urls.antifraude[0]),
    cuentas: clientOf(urls.cuentas[0]),
    sql: database.sql,
    keysSet: new Set(),
    patch: (body, headers) => request(launched.url, 'PATCH', '/api/banks/main/settings', { body, headers }),
    settings: async () => (await lab.api.get('/api/banks/main/settings')).body,
    audit: async (accountId) =>
      (await lab.api.get(`/api/banks/main/audit${accountId ? `?account=${accountId}` : ''}`)).body,
    faultsOf: async (id) =>
      (await lab.api.get(`/api/banks/main/payments/${id}/faults`)).body.faults.map(
        ({ service, fault }) => `${service}:${fault}`,
      ),
    customer: () => newCustomer(lab, 100_000_00),

    /** What has gone through a policy, and which faults have struck, since `start`. */
    lane: caughtUp((name) => recorder.lane(name)),
    hits: caughtUp(() => recorder.hits.map(({ service, fault }) => `${service}:${fault}`)),
    gauge: caughtUp((...names) => gaugeOf(bank.hosts.all, ...names)),
    slots: caughtUp(() => slotUseOf(bank.hosts.all)),
    untilSlots: (use) => eventually(async () => expect(await lab.slots()).toMatchObject(use)),

    async set(text) {
      const assignments = assignmentsIn(text);
      const { status, body } = await lab.patch(patchFromDotted(assignments));
      if (status !== 200) throw new Error(body.detail);
      for (const assignment of assignments) lab.keysSet.add(assignment.split('=')[0]);
    },

    /** Makes a call that the test does not wait for. `answer` is set if one comes. */
    inBackground(send) {
      const controller = new AbortController();
      const caller = { answer: undefined, hangUp: () => controller.abort() };
      send({ signal: controller.signal }).then(
        (answer) => (caller.answer = answer),
        (error) => (caller.answer = controller.signal.aborted ? undefined : error),
      );
      callers.push(caller);
      return caller;
    },

    /** Ends all that went before, and starts from a bare bank with these settings. */
    async start(text = '') {
      for (const { hangUp } of callers) hangUp();
      if (callers.length > 0) await bank.reset();
      callers = [];
      // The reconciler would go on calling Antifraude about them.
      for (const { id } of await lab.sql(`SELECT id FROM cuentas.transfers WHERE status = 'pending'`)) {
        await lab.cuentas.post(`/transfers/${id}/reject`);
      }
      await lab.set(`${BARE} ${text}`);
      recorder.stop();
      recorder = new Recorder(bank.hosts);
    },

    async stop() {
      for (const { hangUp } of callers) hangUp();
      recorder.stop();
      await bank.reset().catch(() => undefined);
      await database.close();
      await launched.stop();
    },
  };
  return lab;
}

/** One real bank under a real lab, for the tests of a file or a `describe`. Each test finds it bare. */
export function sharedLab(options = {}) {
  const lab = {};
  beforeAll(async () => void Object.assign(lab, await startLab(options)), 120_000);
  beforeEach(() => lab.start());
  afterAll(() => lab.stop?.(), 60_000);
  return lab;
}

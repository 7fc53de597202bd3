import { describe, expect, test } from '@jest/globals';
import { serveLab } from '../../lab/src/server/server.ts';
import { PRESETS } from '../../lab/src/settings/presets.ts';
import { problemOf, sendRaw } from '../support/http.ts';
import { spawnService } from '../support/processes.ts';
import { eventually } from '../support/waiting.ts';
import { commandLine } from './command-line.ts';
import { inTurn, told } from './effects/effect.ts';
import { sharedLab } from './harness.ts';

const lab = sharedLab();
const cli = commandLine();
const bcps = (...args) => cli.bcps(...args, '--lab', lab.launched.url);
const replicaOf = (service) => lab.launched.replicas.find(({ spec }) => spec.service === service);
const screen = (antifraude) => antifraude.post('/screenings', { terminalId: 't', amountCents: 1 });

async function saturate(eva) {
  await lab.set('deadline=false tarjetas.slots=3 faults.antifraude.latency=60s');
  const callers = await inTurn(8, () => lab.inBackground(eva.purchase().send));
  await lab.untilSlots({ working: 3, queued: 5 });
  return callers;
}

describe('the settings API', () => {
  test('answers with the whole settings, which can be sent back', async () => {
    const { status, body } = await lab.patch({ screening: { timeout: '1.5 s' } });
    expect([status, body.screening.timeout]).toEqual([200, 1_500]);
    expect(await lab.settings()).toEqual(body);
    await lab.set('preset=high-volume');
    expect((await lab.patch(body)).body).toEqual(body);
  });

  test.each([
    [{ deadline: false, screening: { timout: 1 } }, 'screening.timout: Unknown key'],
    [{ preset: 'safe', tarjetas: { slots: 0 } }, 'tarjetas.slots: Must be from 1'],
    ['[]', 'Expected settings'],
    ['{"deadline": ', 'JSON'],
  ])('refuses %j, and changes nothing', async (patch, detail) => {
    const before = await lab.settings();
    const answer = await lab.patch(patch);
    expect(problemOf(answer)).toBe('400 invalid-request');
    expect(answer.body.detail).toContain(detail);
    expect(await lab.settings()).toEqual(before);
  });

  test('tells a caller who forgot the content type', async () => {
    const { status, body } = await lab.patch(
      { seed: 2 },
      { 'content-type': 'application/x-www-form-urlencoded' },
    );
    expect([status, body.detail]).toEqual([415, expect.stringContaining('application/json')]);
  });

  test('cuts off a request that never arrives whole', async () => {
    const beginning = 'PATCH /api/banks/main/settings HTTP/1.1\r\nhost: localhost\r\n';
    expect(await sendRaw(lab.launched.url, beginning)).toMatch(/^HTTP\/1.1 408 .*request-timeout/s);
  });

  test('refuses a page from another origin, and serves its own', async () => {
    const headers = { origin: 'http://localhost:1' };
    expect((await lab.patch({ seed: 5 }, headers)).status).toBe(403);
    expect((await lab.api.post('/api/banks/main/reset', undefined, { headers })).status).toBe(403);
    expect((await lab.api.get('/api/banks/main/audit', { headers })).status).toBe(403);
    expect(await lab.settings()).toMatchObject({ seed: 1, preset: 'naive' });
    expect((await lab.patch({ seed: 5 }, { origin: lab.launched.url })).status).toBe(200);
  });
});

describe('replicas', () => {
  test('a change waits for one that is paused, and is undone everywhere if it stays so', async () => {
    const { pid } = replicaOf('cuentas');
    await lab.set('faults.antifraude.latency=normal');
    process.kill(pid, 'SIGSTOP');
    try {
      const refused = await lab.patch({ faults: { antifraude: { errorRate: 1, failNext: 1_000_000 } } });
      expect(refused).toMatchObject({
        status: 504,
        body: { detail: expect.stringContaining(`cuentas (pid ${pid})`) },
      });
      expect((await lab.settings()).faults.antifraude.errorRate).toBe(0);
      await eventually(async () => expect((await screen(lab.antifraude)).status).toBe(200));

      const change = lab.inBackground(() => lab.patch({ faults: { antifraude: { errorRate: 1 } } }));
      await eventually(async () => expect((await screen(lab.antifraude)).status).toBe(503));
      expect(change.answer).toBeUndefined();
      process.kill(pid, 'SIGCONT');
      await eventually(() => expect(change.answer?.status).toBe(200));
    } finally {
      process.kill(pid, 'SIGCONT');
    }
  });

  test('one that is killed comes back on its port, with the current settings', async () => {
    await lab.set('faults.antifraude.errorRate=1 faults.antifraude.status=418');
    const { pid } = replicaOf('antifraude');
    process.kill(pid, 'SIGKILL');
    await eventually(() =>
      expect(lab.bank.hosts.readyOf('antifraude').filter((host) => host.pid !== pid)).toHaveLength(1),
    );
    expect((await screen(lab.antifraude)).status).toBe(418);
  });

  test('a new one gets the current settings, and keeps paying under them when its lab has gone', async () => {
    const eva = await lab.customer();
    await lab.set('gateway.rateLimit={burst: 2, perSecond: 0.001}');
    const door = await serveLab([lab.bank], { host: '127.0.0.1', port: 0 });
    const env = { LAB_URL: `http://127.0.0.1:${door.port}`, TARJETAS_URL: lab.tarjetas.url };
    const added = spawnService('tpv-gateway', env, { args: ['dist/host.js', 'tpv-gateway'] });
    try {
      const gateway = await added.ready;
      await eventually(() => expect(lab.bank.hosts.readyOf('tpv-gateway')).toHaveLength(2));
      await door.close();
      const pay = (index) =>
        gateway.post('/payments', eva.purchase().fields, { headers: { 'idempotency-key': `k${index}` } });
      expect((await inTurn(3, pay)).map(told)).toEqual(['200 approved', '200 approved', '429']);
    } finally {
      await Promise.all([added.stop(), door.close()]);
    }
  });
});

describe('under saturation', () => {
  test('no change of settings gives fresh slots', async () => {
    await saturate(await lab.customer());
    for (const change of ['screening.timeout=1s', 'tarjetas.bulkhead=true', 'preset=safe tarjetas.slots=3']) {
      await lab.set(change);
      expect(await lab.slots()).toMatchObject({ size: 3, working: 3, queued: 5 });
    }
  });

  test('`bcps reset` clears the work in hand and the queue, and leaves the data', async () => {
    const eva = await lab.customer();
    await eva.purchase(60_00).send();
    const callers = await saturate(eva);
    expect(await bcps('reset')).toMatchObject({ status: 0, stdout: expect.stringContaining('safe preset') });
    await lab.untilSlots({ size: 28, working: 0, abandoned: 0, queued: 0 });
    await eventually(() => expect(callers.map(({ answer }) => answer?.status)).toEqual(Array(8).fill(504)));
    expect(await lab.settings()).toEqual(PRESETS.safe);
    expect((await eva.block()).status).toBe(200);
    expect((await eva.money()).held).toBe(60_00);
    expect((await lab.audit(eva.accountId)).isClean).toBe(true);
    // What was cut short is left to the sweeper, as after a crash, though it had no deadline of its own.
    const undecided = `SELECT due_at < now() + interval '1 min' AS soon FROM tarjetas.payments
      WHERE card_id = $1 AND status = 'started'`;
    expect(await lab.sql(undecided, eva.cardId)).toEqual(Array(3).fill({ soon: true }));
  });
});

describe('the command line', () => {
  test('`set` prints what was confirmed, or names what it refused', async () => {
    expect(await bcps('set', 'screening.timeout=1.5s')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('screening.timeout = 1500'),
    });
    const [unknown, noBank, json] = await Promise.all([
      bcps('set', 'seed=9', 'screening.timout=1s'),
      bcps('set', 'seed=9', '--bank', 'other'),
      bcps('set', 'deadline=true', '--json'),
    ]);
    expect(unknown).toEqual({ status: 2, stdout: '', stderr: 'bcps: screening.timout: Unknown key\n' });
    expect(noBank).toMatchObject({ status: 2, stderr: expect.stringContaining('There are: main') });
    expect(JSON.parse(json.stdout)).toEqual({ ...(await lab.settings()), seed: 1 });
  });

  test('a wrong call exits with 2, and says what to do', async () => {
    const gone = await serveLab([], { host: '127.0.0.1', port: 0 });
    await gone.close();
    const calls = [
      [['audit', '--lab', `http://127.0.0.1:${gone.port}`], 'Start a bank with `bcps up`'],
      [['audit', '--lab', 'nonsense'], '--lab must be a URL'],
      [['up', '--port', '0', '--replicas', '0'], 'whole number from 1 to 4'],
      [['run', 'no-such-lesson'], 'There are: cascade'],
      [['frobnicate'], 'unknown command'],
    ];
    expect(await Promise.all(calls.map(([args]) => cli.bcps(...args)))).toEqual(
      calls.map(([, advice]) => ({ status: 2, stdout: '', stderr: expect.stringContaining(advice) })),
    );
  });

  test('`transfers` lists the dead letter, retries one and rejects another', async () => {
    const eva = await lab.customer();
    await lab.set(
      'faults.antifraude.errorRate=1 validating.fallback=true cuentas.reconciler={tries: 1, firstWait: 1}',
    );
    const [first, second] = await inTurn(2, async () => (await eva.transfer('acc_luis', 12_50)).body.id);
    await eventually(async () => {
      const { stdout } = await bcps('transfers', 'list', '--status', 'needs-review', '--json');
      expect(JSON.parse(stdout).transfers.map(({ id }) => id)).toEqual([first, second]);
    });

    await lab.set('faults.antifraude.errorRate=0');
    const [retried, rejected] = await Promise.all([
      bcps('transfers', 'retry', first),
      bcps('transfers', 'reject', second),
    ]);
    expect([retried.status, rejected.status]).toEqual([0, 0]);
    expect(rejected.stdout).toMatch(/rejected.*acc_luis\s+12\.50 €/);
    await eventually(async () => expect(await eva.money()).toEqual({ balance: 100_000_00 - 12_50, held: 0 }));

    const [again, list] = await Promise.all([bcps('transfers', 'reject', first), bcps('transfers', 'list')]);
    expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining('already completed') });
    expect(list.stdout).toBe('No transfer is waiting.\n');
  });
});

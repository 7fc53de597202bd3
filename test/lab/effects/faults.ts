import { expect } from '@jest/globals';
import { eventually, sleep } from '../../support/waiting.ts';
import { effect, expectToTake, inTurn } from './effect.ts';

/** For each service, a call straight to it that a fault may hit, and one that is spared. */
const SERVICES = {
  'tpv-gateway': {
    call: (_lab, purchase, _eva, options) => purchase.send(options),
    spared: (lab) => lab.gateway.get('/healthz'),
  },
  tarjetas: {
    call: (lab, purchase, _eva, options) => purchase.sendTo(lab.tarjetas, options),
    spared: (lab, { cardId }) => lab.tarjetas.get(`/cards/${cardId}`),
  },
  antifraude: {
    call: (lab, _purchase, { terminalId }, options) =>
      lab.antifraude.post('/screenings', { terminalId, amountCents: 1_00 }, options),
    spared: (lab) => lab.antifraude.delete('/deny-list/terminals/nobody'),
  },
  cuentas: {
    call: (lab, { id }, { accountId }, options) =>
      lab.cuentas.put(`/holds/${id}`, { accountId, amountCents: 1_00 }, options),
    spared: (lab, { accountId }) => lab.cuentas.get(`/accounts/${accountId}`),
  },
};

function effectsOn(service, { call, spared }) {
  const own = (text) => text.replaceAll('@', `faults.${service}.`);
  const fault = (keys, title, run) =>
    effect(own(keys), title, (lab, eva) => {
      const send = (options, purchase = eva.purchase(1_00)) => call(lab, purchase, eva, options);
      const statuses = (count) =>
        inTurn(count, () =>
          send().then(
            ({ status }) => status,
            ({ code }) => code,
          ),
        );
      /** Whatever else it does, a fault leaves its name on a payment that it hits. */
      async function expectOnRecord(name) {
        const purchase = eva.purchase(1_00);
        lab.inBackground(purchase.send);
        await eventually(async () => expect(await lab.faultsOf(purchase.id)).toContain(`${service}:${name}`));
      }
      return run({ lab, eva, set: (text) => lab.set(own(text)), send, statuses, expectOnRecord });
    });

  return [
    fault(
      '@latency @latency.p50 @latency.p90 @latency.p99',
      'delays the answer',
      async ({ set, send, expectOnRecord }) => {
        const forms = ['=80ms', '=normal', '=[[0, 80], [1, 80]]', '.p50=80 @latency.p90=80 @latency.p99=80'];
        for (const form of forms) {
          await set(`@latency${form}`);
          expect((await expectToTake(80, send)).status).toBe(200);
        }
        await expectOnRecord('latency');
      },
    ),
    fault('@errorRate', 'fails calls before any work', async ({ eva, set, statuses, expectOnRecord }) => {
      await set('@errorRate=100%');
      expect(await statuses(3)).toEqual([503, 503, 503]);
      expect((await eva.money()).held).toBe(0);
      await expectOnRecord('error');
    }),
    fault('@failNext', 'fails so many, each time it is set', async ({ set, statuses, expectOnRecord }) => {
      await set('@failNext=2');
      expect(await statuses(3)).toEqual([503, 503, 200]);
      await set('@status=502');
      expect(await statuses(1)).toEqual([200]);
      await set('@failNext=2');
      await expectOnRecord('fail-next');
    }),
    fault('@status @retryAfter', 'shape the error', async ({ set, send }) => {
      await set('@errorRate=1 @status=429 @retryAfter=3s');
      expect(await send()).toMatchObject({
        status: 429,
        headers: { 'retry-after': '3' },
        body: { isTransient: true },
      });
      await set('@status=400');
      expect(await send()).toMatchObject({ status: 400, body: { isTransient: false } });
    }),
    fault('@resetRate', 'cuts the connection', async ({ set, statuses, expectOnRecord }) => {
      await set('@resetRate=1');
      expect(await statuses(2)).toEqual(['ECONNRESET', 'ECONNRESET']);
      await expectOnRecord('reset');
    }),
    fault(
      '@outage',
      'cuts every call, but not look-ups',
      async ({ lab, eva, set, statuses, expectOnRecord }) => {
        await set('@outage=true');
        expect(await statuses(2)).toEqual(['ECONNRESET', 'ECONNRESET']);
        expect((await spared(lab, eva)).status).toBe(200);
        await expectOnRecord('outage');
      },
    ),
    fault(
      '@lostReplyRate',
      'does the work and says nothing',
      async ({ lab, eva, set, send, expectOnRecord }) => {
        await set('@lostReplyRate=1');
        const caller = lab.inBackground(send);
        await eventually(async () => expect(await lab.hits()).toEqual([`${service}:lost-reply`]));
        await sleep(50);
        expect(caller.answer).toBeUndefined();
        expect((await eva.money()).held).toBe(service === 'antifraude' ? 0 : 1_00);
        await expectOnRecord('lost-reply');
      },
    ),
    fault(
      '@capacity.workers @capacity.queue',
      'some work, some wait, the rest are refused',
      async ({ lab, set, send, expectOnRecord }) => {
        await set('@latency=20s @capacity.workers=2 @capacity.queue=1');
        const callers = await inTurn(5, () => lab.inBackground(send));
        await eventually(() =>
          expect(callers.flatMap(({ answer }) => answer?.status ?? [])).toEqual([503, 503]),
        );
        expect((await lab.hits()).filter((hit) => hit.endsWith('latency'))).toHaveLength(2);
        await expectOnRecord('capacity');
      },
    ),
    service === 'tpv-gateway'
      ? fault('@databaseLatency', 'is refused, since it would do nothing', async ({ set }) => {
          await set('@databaseLatency=0');
          await expect(set('@databaseLatency=1')).rejects.toThrow('The gateway has no database');
        })
      : fault(
          '@databaseLatency',
          'delays every statement',
          async ({ lab, eva, set, send, expectOnRecord }) => {
            await set('@databaseLatency=80ms');
            const calls = [send, () => spared(lab, eva)].map((each) => expectToTake(80, each));
            expect(await Promise.all(calls)).toMatchObject([{ status: 200 }, { status: 200 }]);
            await expectOnRecord('slow-database');
          },
        ),
  ];
}

export const faultEffects = Object.entries(SERVICES).flatMap(([name, service]) => effectsOn(name, service));

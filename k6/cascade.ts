// Black Friday. Antifraude turns slow while shops keep paying. Can Luis still block his lost card?
//
//   k6 run --no-usage-report k6/cascade.ts                   passes: the bank has its defences on
//   k6 run --no-usage-report -e PRESET=naive k6/cascade.ts   fails: the slots fill, and money is orphaned
//
// It tests the bank as it is set now, unless PRESET is given, and puts the settings back afterwards.
import exec from 'k6/execution';
import { Counter, Gauge, Rate, Trend } from 'k6/metrics';
import type { Options } from 'k6/options';
import { k6Wire } from './lib/k6-wire.ts';
import { block, pay, type Manners } from './lib/terminal.ts';
import { ask } from './lib/wire.ts';

const { LAB_URL = 'http://127.0.0.1:4700', BANK = 'main', PRESET } = __ENV;
const bank = `${LAB_URL}/api/banks/${BANK}`;

const paymentsSent = new Counter('payments_sent');
const paymentsApproved = new Rate('payments_approved');
const blocksDone = new Counter('blocks_done');
const blockDuration = new Trend('block_duration', true);
const orphanedEuros = new Gauge('orphaned_euros');
const auditsDone = new Counter('audits_done');

export const options: Options = {
  scenarios: {
    // An arrival rate, not a number of VUs: shops do not slow down because the bank does.
    shops: {
      executor: 'constant-arrival-rate',
      exec: 'shop',
      rate: 5,
      timeUnit: '1s',
      duration: '22s',
      preAllocatedVUs: 40,
    },
    luis: { executor: 'per-vu-iterations', exec: 'luis', vus: 3, iterations: 1, startTime: '20s' },
  },
  thresholds: {
    block_duration: ['max<500'],
    orphaned_euros: ['value==0'],
    // A threshold with no samples passes, so each of those above has a minimum beside it.
    blocks_done: ['count==3'],
    audits_done: ['count==1'],
    payments_sent: ['count>=100'],
    // The run proves nothing if k6 fell behind, or if the fault never took effect.
    dropped_iterations: ['count==0'],
    payments_approved: ['rate<0.1'],
  },
};

interface Settings {
  terminal: Omit<Manners, 'reverses'>;
  reversals: boolean;
}

interface Stage {
  urls: Record<'tpv-gateway' | 'tarjetas' | 'cuentas', [string, ...string[]]>;
  settingsBefore: Settings;
  manners: Manners;
  shopper: { accountId: string; cardId: string };
  luis: { cardId: string };
}

export async function setup(): Promise<Stage> {
  const { urls } = await ask<Pick<Stage, 'urls'>>(k6Wire, 'GET', bank);
  async function enrol(holder: string): Promise<Stage['shopper']> {
    const account = await ask<{ id: string }>(k6Wire, 'POST', `${urls.cuentas[0]}/accounts`, {
      holder,
      balanceCents: 100_000_00,
    });
    const card = await ask<{ id: string }>(k6Wire, 'POST', `${urls.tarjetas[0]}/cards`, {
      accountId: account.id,
    });
    return { accountId: account.id, cardId: card.id };
  }
  const [shopper, luis] = await Promise.all([enrol('A shopper'), enrol('Luis')]);

  const settingsBefore = await ask<Settings>(k6Wire, 'GET', `${bank}/settings`);
  const fault = { preset: PRESET, faults: { antifraude: { latency: 'slow' } } };
  const { terminal, reversals } = await ask<Settings>(k6Wire, 'PATCH', `${bank}/settings`, fault);
  for (const counter of [blocksDone, auditsDone, paymentsSent]) counter.add(0);
  return { urls, settingsBefore, manners: { ...terminal, reverses: reversals }, shopper, luis };
}

export async function shop({ urls, manners, shopper }: Stage): Promise<void> {
  const number = exec.scenario.iterationInTest;
  const purchase = {
    key: `${shopper.cardId}-${number}`,
    terminalId: `shop-${number % 10}`,
    cardId: shopper.cardId,
    amountCents: 25_00,
  };
  paymentsSent.add(1);
  const { status } = await pay(k6Wire, manners, urls['tpv-gateway'], purchase);
  paymentsApproved.add(status === 'approved');
}

export async function luis({ urls, manners, luis }: Stage): Promise<void> {
  const { status, durationMs } = await block(k6Wire, manners, urls.tarjetas, luis.cardId);
  blocksDone.add(status === 'done' ? 1 : 0);
  blockDuration.add(durationMs);
}

export async function teardown({ settingsBefore, shopper }: Stage): Promise<void> {
  try {
    const audit = await ask<{ orphanedHolds: { cents: number } }>(
      k6Wire,
      'GET',
      `${bank}/audit?account=${shopper.accountId}`,
    );
    orphanedEuros.add(audit.orphanedHolds.cents / 100);
    auditsDone.add(1);
  } finally {
    await ask(k6Wire, 'POST', `${bank}/reset`);
    await ask(k6Wire, 'PATCH', `${bank}/settings`, settingsBefore);
  }
}

// Runs `bcps up` at a modest rate while faults and defences switch on and off, and checks that nothing grows.
// It reads /proc, so it needs Linux.
//
//   npx tsx bench/soak.ts [DURATION, 20min by default] [PAYMENTS A SECOND, 50 by default]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pay, transfer, type Manners } from '../k6/lib/terminal.ts';
import { ask, sleep } from '../k6/lib/wire.ts';
import type { Audit } from '../lab/src/bank/audit.ts';
import type { Urls } from '../lab/src/bank/bank.ts';
import { enrol } from '../lab/src/bank/customers.ts';
import { interruption } from '../lab/src/cli/interruption.ts';
import { mention, print, table } from '../lab/src/cli/output.ts';
import { openWire } from '../lab/src/node-wire.ts';
import { projectFile } from '../lab/src/paths.ts';
import { decimal, duration } from '../lab/src/settings/quantities.ts';
import { percentile, sum } from '../lab/src/statistics.ts';
import { Background } from '../lab/src/torture/background.ts';

const FAULT_MS = 3_000;
const CALM_MS = 2_000;
/** Twelve, so a cycle takes a minute and every window sees the same troubles. */
const TROUBLES = [
  { faults: { antifraude: { latency: 'slow' } } },
  { faults: { cuentas: { lostReplyRate: 0.3 } } },
  { faults: { antifraude: { errorRate: 0.6 } }, screening: { breaker: false } },
  { faults: { tarjetas: { resetRate: 0.3 } } },
  { faults: { cuentas: { outage: true } } },
  {
    faults: { antifraude: { latency: '2s' } },
    deadline: false,
    screening: { timeout: false, bulkhead: false },
  },
  { faults: { 'tpv-gateway': { lostReplyRate: 0.2 } } },
  { faults: { cuentas: { databaseLatency: '600ms' } }, holding: { retry: false } },
  { faults: { antifraude: { capacity: { workers: 1, queue: 50 } } }, gateway: { rateLimit: false } },
  { faults: { tarjetas: { outage: true } }, forwarding: { breaker: false } },
  { faults: { antifraude: { latency: 'sluggish' } }, tarjetas: { slots: 8, bulkhead: false } },
  { faults: { tarjetas: { errorRate: 0.5, status: 429 } }, gateway: { shedding: false } },
];
const CYCLE_MS = TROUBLES.length * (FAULT_MS + CALM_MS);
const MANNERS: Manners = { timeout: 5_000, attempts: 3, repeatAfter: false, reverses: true };

/** A late median is flat if it is within a tenth of the early one, plus this much. */
const SLACK = { 'memory (MB)': 5, sockets: 10, 'Postgres connections': 4 };
type Sample = Record<keyof typeof SLACK, number>;

interface Ready {
  lab: string;
  banks: { main: Record<keyof Urls, { url: string; pid: number }[]> };
}

const [durationText = '20min', rateText = '50'] = process.argv.slice(2);
const durationMs = duration(2 * CYCLE_MS, 24 * 3_600_000).safeParse(durationText).data;
const rate = decimal(1, 500).safeParse(rateText).data;
if (!durationMs || !rate || process.platform !== 'linux') {
  mention('Usage, on Linux: soak.ts [DURATION, from 2min to 24h] [PAYMENTS A SECOND, from 1 to 500]');
  process.exit(2);
}

/** The inodes of the sockets that are connected to this port. */
function socketsTo(port: number): Set<string> {
  const rows = readFileSync('/proc/net/tcp', 'utf8').trim().split('\n');
  const fields = rows.map((row) => row.trim().split(/\s+/));
  const connected = fields.filter(([, , peer = '']) => parseInt(peer.slice(9), 16) === port);
  return new Set(connected.map((row) => `socket:[${row[9] ?? ''}]`));
}

function sampleOf(pid: number, toPostgres: ReadonlySet<string>): Sample {
  const sockets = readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      const target = readlinkSync(`/proc/${pid}/fd/${descriptor}`);
      return target.startsWith('socket:') ? [target] : [];
    } catch {
      return []; // It has just been closed.
    }
  });
  const residentKb = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  return {
    'memory (MB)': residentKb / 1_024,
    sockets: sockets.length,
    'Postgres connections': sockets.filter((socket) => toPostgres.has(socket)).length,
  };
}

const signal = interruption();
const data = mkdtempSync(join(tmpdir(), 'bcps-soak-'));
const up = spawn(
  process.execPath,
  [projectFile('dist/bcps.js'), 'up', '--port=0', '--replicas=2', `--data=${data}`, '--json'],
  { stdio: ['ignore', 'pipe', 'inherit'], env: { ...process.env, BCPS_POSTGRES: 'local' } },
);
const ended = once(up, 'close');
const { wire, close } = openWire();

async function soak({ lab, banks }: Ready, cycles: number, perSecond: number): Promise<number> {
  const services = Object.entries(banks.main);
  const urls = Object.fromEntries(
    services.map(([name, replicas]) => [name, replicas.map(({ url }) => url)]),
  ) as Record<keyof Urls, string[]>;
  const processes = [
    { name: 'lab', pid: up.pid ?? 0 },
    ...services.flatMap(([name, all]) =>
      all.map(({ pid }, index) => ({ name: `${name} ${index + 1}`, pid })),
    ),
  ].map((each) => ({ ...each, byCycle: Array.from({ length: cycles }, (): Sample[] => []) }));
  const postgresPort = Number(readFileSync(join(data, 'postgres', 'postmaster.pid'), 'utf8').split('\n')[3]);
  const customers = await enrol(urls, Array<string>(50).fill('A regular'), 100_000_000_00);
  const background = new Background();
  const told = { sent: 0, approved: 0 };

  async function visit(nth: number): Promise<void> {
    const [customer, payee] = [customers[nth % 50], customers[(nth + 1) % 50]];
    if (!customer || !payee) return;
    const order = { key: `soak-${nth}`, amountCents: 10_00 };
    const accounts = { fromAccountId: customer.accountId, toAccountId: payee.accountId };
    if (nth % 25 === 0) background.add(transfer(wire, MANNERS, urls.cuentas, { ...order, ...accounts }));
    const purchase = { ...order, terminalId: `till-${nth % 200}`, cardId: customer.cardId };
    if ((await pay(wire, MANNERS, urls['tpv-gateway'], purchase)).status === 'approved') told.approved++;
  }

  const startMs = Date.now();
  const traffic = setInterval(() => {
    while (told.sent < ((Date.now() - startMs) / 1_000) * perSecond) background.add(visit(told.sent++));
  }, 10);
  async function spend(ms: number, cycle: number, patch: object): Promise<void> {
    await ask(wire, 'PATCH', `${lab}/api/banks/main/settings`, patch);
    for (let spentMs = 0; spentMs < ms; spentMs += 1_000) {
      await sleep(1_000);
      signal.throwIfAborted();
      const toPostgres = socketsTo(postgresPort);
      // A service that has died has no /proc entry, and ends the soak here.
      for (const { pid, byCycle } of processes) byCycle[cycle]?.push(sampleOf(pid, toPostgres));
    }
  }
  const medianOf = (samples: Sample[][], measure: keyof Sample): number =>
    percentile(
      samples.flat().map((sample) => sample[measure]),
      0.5,
    ) ?? NaN;
  const measures = Object.keys(SLACK) as (keyof Sample)[];

  try {
    for (let cycle = 0; cycle < cycles; cycle++) {
      for (const trouble of TROUBLES) {
        await spend(FAULT_MS, cycle, trouble);
        await spend(CALM_MS, cycle, { preset: 'safe' });
      }
      const totals = measures.map((measure) => {
        const medians = processes.map(({ byCycle }) => medianOf(byCycle.slice(cycle, cycle + 1), measure));
        return `${measure} ${sum(medians).toFixed(0)}`;
      });
      mention(`Minute ${cycle + 1} of ${cycles}, all processes: ${totals.join(', ')}`);
    }
  } finally {
    clearInterval(traffic);
  }
  await background.finish();

  // The first quarter is left out: the compiler, the pools and the lab's bounded histories are still filling.
  const [skipped, width] = [Math.floor(cycles / 4), Math.max(1, Math.floor(cycles / 4))];
  const grown: string[] = [];
  const rows = processes.map(({ name, byCycle }) => [
    name,
    ...measures.map((measure) => {
      const early = medianOf(byCycle.slice(skipped, skipped + width), measure);
      const late = medianOf(byCycle.slice(-width), measure);
      if (!(late <= early * 1.1 + SLACK[measure])) grown.push(`${measure} of ${name}`);
      return `${early.toFixed(0)} → ${late.toFixed(0)}`;
    }),
  ]);
  await sleep(6_000); // The longest wait between two tries of a release.
  const { isClean } = await ask<Audit>(wire, 'GET', `${lab}/api/banks/main/audit`);

  print(`${told.sent} payments, ${told.approved} approved, ${cycles * TROUBLES.length} spells of trouble.`);
  print(`Medians of minutes ${skipped + 1}–${skipped + width} → ${cycles - width + 1}–${cycles}:\n`);
  print(table([['', ...measures], ...rows]));
  print(isClean ? '\n✓ The audit is clean.' : '\n✗ The audit found faults.');
  if (skipped === 0 || told.approved < told.sent / 10) {
    print('? A verdict on growth needs four minutes, and a tenth of the payments approved.');
    return isClean ? 3 : 1;
  }
  print(grown.length === 0 ? '✓ Everything is flat.' : `✗ Grown: ${grown.join(', ')}.`);
  return grown.length === 0 && isClean ? 0 : 1;
}

let status = 3;
try {
  const [line] = (await Promise.race([once(createInterface(up.stdout), 'line'), ended])) as unknown[];
  if (typeof line === 'string')
    status = await soak(JSON.parse(line) as Ready, Math.round(durationMs / CYCLE_MS), rate);
} catch (error) {
  mention(signal.aborted ? 'Interrupted.' : String(error));
} finally {
  up.kill();
  await Promise.all([ended, close()]);
  rmSync(data, { recursive: true, force: true });
}
// After an interruption, terminals would go on reversing for a minute.
process.exit(status);

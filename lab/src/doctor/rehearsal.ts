import { pay } from '../../../k6/lib/terminal.ts';
import { enrol } from '../bank/customers.ts';
import { formatEuros } from '../formats.ts';
import { launch, type Launched } from '../launcher/launch.ts';
import { findPorts } from '../launcher/ports.ts';
import { chooseDriver } from '../lessons/drivers.ts';
import { openWire } from '../node-wire.ts';
import { messageOf } from '../postgres/errors.ts';
import { choosePlan } from '../postgres/plan.ts';
import { note, ok, problem, type Diagnosis, type Finding } from './diagnosis.ts';

/** The lab, and the four services of each of the two banks that a workshop starts. */
const WORKSHOP_PORTS = 9;
const AMOUNT_CENTS = 60_00;
const TRIES = 3;
const MANNERS = { timeout: 5_000, attempts: 3, repeatAfter: false, reverses: true } as const;

export async function checkPorts(first: number): Promise<Finding> {
  try {
    await findPorts(first, WORKSHOP_PORTS);
    return ok(
      first === 0 ? 'any free ones will be used' : `${first} to ${first + WORKSHOP_PORTS - 1} are free`,
    );
  } catch (error) {
    return problem(
      messageOf(error),
      'If a bank is already running here, stop it with Ctrl-C and check again.',
    );
  }
}

export async function checkK6(): Promise<Finding> {
  const { name, description } = await chooseDriver(undefined);
  if (name === 'k6') return ok(description);
  return note(
    '1.0 or later is not installed',
    'Optional: without it, the built-in terminals send the traffic.',
  );
}

/** A bank that has only just started may miss one payment's deadline without anything being wrong. */
async function checkPayment({ banks: [bank] }: Launched): Promise<Finding> {
  if (!bank) throw new Error('No bank was started');
  const { urls } = bank.address;
  const [{ cardId } = { cardId: '' }] = await enrol(urls, ['Doctor'], TRIES * AMOUNT_CENTS);
  const { wire, close } = openWire();
  try {
    for (let tries = 1; ; tries++) {
      const purchase = { key: String(tries), terminalId: 'doctor', cardId, amountCents: AMOUNT_CENTS };
      const { status, reason = 'no reason' } = await pay(wire, MANNERS, urls['tpv-gateway'], purchase);
      if (status === 'approved') break;
      if (tries === TRIES) throw new Error(`A payment ended as ${status} (${reason})`);
    }
  } finally {
    await close();
  }
  if (!(await bank.audit()).isClean) throw new Error('A payment was approved, but the audit is not clean');
  return ok(`${formatEuros(AMOUNT_CENTS)} approved through all four services, and audited`);
}

async function checkConsole({ url }: Launched): Promise<Finding> {
  async function load(address: URL): Promise<string> {
    const reply = await fetch(address, { signal: AbortSignal.timeout(10_000) });
    if (!reply.ok) throw new Error(`${address.pathname} answered ${reply.status}`);
    return reply.text();
  }
  const page = await load(new URL(url));
  for (const [, path = ''] of page.matchAll(/(?:src|href)="([\w./-]+\.(?:js|css))"/g))
    await load(new URL(path, url));
  return ok('its page and files are served');
}

const orProblem = (finding: Promise<Finding>, advice: string): Promise<Finding> =>
  finding.catch((error: unknown) => problem(messageOf(error), advice));

/** Starts a throwaway bank on the Postgres that `bcps up` would choose for this data directory, and uses it. */
export async function* rehearse(dataDir: string): AsyncGenerator<Diagnosis> {
  let launched: Launched;
  try {
    // The data that is stored there can decide the source, and a throwaway bank would not look at it.
    process.env.BCPS_POSTGRES = (await choosePlan({ dataDir })).source;
    launched = await launch({ port: 0, banks: ['doctor'] });
  } catch (error) {
    const advice = 'BCPS_POSTGRES=embedded, with a new --data directory, needs nothing but Node.';
    yield {
      name: 'postgres',
      ...problem(`A bank could not start, so no payment was tried. ${messageOf(error)}`, advice),
    };
    return;
  }
  try {
    yield { name: 'postgres', ...ok(`${launched.postgres.description} starts`) };
    const busy = 'Close programs that keep the processor busy, and let Node use 127.0.0.1 in any firewall.';
    yield { name: 'payment', ...(await orProblem(checkPayment(launched), busy)) };
    const unbuilt = 'Build it with `npx --yes pnpm@10 build`, or install bcps again.';
    yield { name: 'console', ...(await orProblem(checkConsole(launched), unbuilt)) };
  } finally {
    await launched.stop();
  }
}

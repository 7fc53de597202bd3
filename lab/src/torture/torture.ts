import { setMaxListeners } from 'node:events';
import { SERVICE_NAMES } from '@bcps/contracts';
import { Deadline } from '@bcps/deadline';
import type { Wire } from '../../../k6/lib/wire.ts';
import type { Bank } from '../bank/bank.ts';
import { enrol, type Customer } from '../bank/customers.ts';
import { launch } from '../launcher/launch.ts';
import type { Verdict } from '../lessons/judge.ts';
import { openWire } from '../node-wire.ts';
import type { Settings } from '../settings/schema.ts';
import { Background } from './background.ts';
import { checkMoney, clockLeadMsOf, expiredShareOf, settle } from './checks.ts';
import { openDetour, type Detour } from './detour.ts';
import { HAZARDS, leftOutOn, wreakHavoc, type Arena, type Hazard } from './hazards.ts';
import { applyLoad } from './load.ts';
import { badNetwork, wireOver, type Network } from './network.ts';
import { scheduleOf, type Length } from './schedule.ts';
import type { Tally } from './tally.ts';
import { Till } from './till.ts';
import { verdictOn, type Findings } from './verdict.ts';

export type Phase = 'starting' | 'torturing' | 'settling' | 'auditing';

export interface Plan extends Length {
  readonly settings: Settings;
  readonly terminals: number | undefined;
  /** Filled in as the run goes. */
  readonly tally: Tally;
  readonly signal: AbortSignal;
  readonly onPhase: (phase: Phase) => void;
  readonly onTrouble: (text: string) => void;
}

export interface TortureResult {
  readonly seed: number;
  readonly verdict: Verdict;
  readonly invalidBecause: readonly string[];
  readonly postgres: string;
  readonly leftOut: Partial<Record<Hazard, string>>;
  readonly loadMs: number;
  readonly expiredShare: number;
  readonly done: Tally;
  readonly found: Findings;
}

const REPLICAS = 2;
/** PGlite runs one statement at a time, so more terminals would only time out in its queue. */
const TERMINALS = { local: 48, server: 48, embedded: 8 };
/** Few enough that payments, captures and transfers often meet on one account. */
const CUSTOMERS = 64;
const RICH_CENTS = 100_000_000_00;
const SETTLE_WITHIN_MS = 30_000;
const MISHAP_RATES = { terminals: 0.02, tarjetas: 0.05, antifraude: 0.05, cuentas: 0.15 };
const DETOURED = ['tarjetas', 'antifraude', 'cuentas'] as const;

async function waitForReplicas(
  { hosts }: Bank,
  killed: ReadonlySet<number>,
  signal: AbortSignal,
): Promise<void> {
  const isWhole = (): boolean =>
    SERVICE_NAMES.every(
      (name) => hosts.readyOf(name).filter(({ pid }) => !killed.has(pid)).length >= REPLICAS,
    );
  await hosts.until(isWhole, Deadline.after(SETTLE_WITHIN_MS).cancelledBy(signal));
}

async function punish(plan: Plan, arena: Arena, till: Till, background: Background): Promise<TortureResult> {
  const { tally, signal, settings } = plan;
  const { bank, postgres, seed } = arena;
  const leftOut = leftOutOn(postgres.source, process.platform);
  const hazards = HAZARDS.filter((hazard) => !leftOut[hazard]);
  const customers: Customer[] = [];
  // A few at a time, which is all that PGlite can answer within a service's timeouts.
  while (customers.length < CUSTOMERS)
    customers.push(...(await enrol(bank.address.urls, Array<string>(4).fill('A regular'), RICH_CENTS)));
  const firstLeadMs = await clockLeadMsOf(bank.books);

  plan.onPhase('torturing');
  const calm = new AbortController();
  setMaxListeners(0, calm.signal);
  const startMs = Date.now();
  const schedule = scheduleOf(plan, hazards, tally);
  const isOver = (): boolean => {
    if (schedule.isOver()) calm.abort();
    return calm.signal.aborted;
  };
  const terminals = plan.terminals ?? TERMINALS[postgres.source];
  signal.addEventListener('abort', () => calm.abort());
  signal.throwIfAborted();
  // If either fails, the other is stopped, and the failure comes out of `finish`.
  const both = new Background();
  both.add(wreakHavoc(arena, hazards, schedule.clockMs, calm.signal).finally(() => calm.abort()));
  both.add(applyLoad({ seed, terminals, till, customers, background, isOver }).finally(() => calm.abort()));
  await both.finish();
  const loadMs = Date.now() - startMs;

  signal.throwIfAborted();
  plan.onPhase('settling');
  await Promise.all([background.finish(), waitForReplicas(bank, arena.killed, signal)]);
  await settle(bank.books, settings.reversals, Deadline.after(SETTLE_WITHIN_MS).cancelledBy(signal));
  await background.finish();

  signal.throwIfAborted();
  plan.onPhase('auditing');
  const leadMs = Math.max(firstLeadMs, await clockLeadMsOf(bank.books));
  const found: Findings = {
    ...(await checkMoney(bank.books, till.journal, leadMs)),
    internalErrors: { count: tally.internalErrors },
    deaths: { count: tally.deaths },
  };
  const expiredShare = await expiredShareOf(bank.books);
  const judged = verdictOn({ tally, hazards, expiredShare, found });
  return {
    seed,
    ...judged,
    postgres: postgres.description,
    leftOut,
    loadMs,
    expiredShare,
    done: tally,
    found,
  };
}

/** Starts a throwaway bank, tortures it, audits it and removes it. It rejects if the signal interrupts it. */
export async function torture(plan: Plan): Promise<TortureResult> {
  const { settings, tally, signal } = plan;
  const { seed } = settings;
  const background = new Background();
  const killed = new Set<number>();
  const networkOf = (name: keyof typeof MISHAP_RATES): Network =>
    badNetwork({ name, seed, mishapRate: MISHAP_RATES[name], tally, background });

  const { wire: plainWire, close } = openWire();
  let isClosed = false;
  // A terminal would otherwise go on reversing for a minute, at a bank that has gone.
  const wire: Wire = (request) =>
    isClosed || signal.aborted ? Promise.reject(new Error('The run has ended')) : plainWire(request);
  const detours = new Map<(typeof DETOURED)[number], Detour>();

  plan.onPhase('starting');
  try {
    for (const name of DETOURED) detours.set(name, await openDetour(networkOf(name), tally, background));
    const launched = await launch({
      port: 0,
      banks: ['torture'],
      replicas: REPLICAS,
      settings,
      detours: Object.fromEntries([...detours].map(([name, { url }]) => [name, [url]])),
      onOutput: (text) =>
        text
          .match(/^.*"(?:level":"fatal|reason":"unexpected)".*$/gm)
          ?.forEach((line) => plan.onTrouble(line)),
      onDeath: ({ pid = 0, spec, lastOutput }, cause) => {
        if (killed.delete(pid)) return;
        tally.deaths++;
        plan.onTrouble(`${spec.service} ended by itself (${cause}): ${lastOutput}`);
      },
    });
    try {
      const [bank] = launched.banks as [Bank];
      const { urls } = bank.address;
      for (const [name, detour] of detours) detour.leadTo(urls[name]);
      const till = new Till({
        urls,
        tally,
        manners: { ...settings.terminal, reverses: settings.reversals },
        wire: wireOver(networkOf('terminals'), wire, background),
        setUpWire: wire,
      });
      return await punish(plan, { seed, bank, postgres: launched.postgres, tally, killed }, till, background);
    } finally {
      isClosed = true;
      await launched.stop();
    }
  } finally {
    await Promise.all([close(), ...[...detours.values()].map((detour) => detour.close())]);
  }
}

// Plays one arm of a lesson, as the lab has planned it. k6 and the lab's built-in terminals both run this file.
import { block, pay, transfer, type Manners, type Outcome, type Purchase } from './terminal.ts';
import { ask, sleep, type Wire } from './wire.ts';

export type Arrival = { readonly atMs: number; readonly who: string } & (
  | { readonly does: 'pay'; readonly purchase: Purchase }
  | { readonly does: 'block'; readonly cardId: string }
  | { readonly does: 'transfer'; readonly order: Parameters<typeof transfer>[3] }
);

export interface Plan {
  readonly id: string;
  readonly urls: Readonly<Record<'tpv-gateway' | 'tarjetas' | 'cuentas', readonly string[]>>;
  readonly manners: Manners;
  /** In order of time. */
  readonly arrivals: readonly Arrival[];
}

export interface Observation extends Outcome {
  /** Which of the plan's arrivals this is. */
  readonly index: number;
  /** How long after its time it was sent. A driver that falls behind makes the run invalid. */
  readonly lateMs: number;
}

/** The part of an arm's result that a driver reports on. */
export interface Judged {
  readonly name: string;
  readonly verdict: 'held' | 'failed' | 'invalid';
  readonly invalidBecause: readonly string[];
  readonly checks: readonly { measure: string; expected: string; actual: number | null; isMet: boolean }[];
}

const REPORT_EVERY_MS = 500;

async function perform(
  wire: Wire,
  { urls, manners }: Plan,
  arrival: Arrival,
  tell: (outcome: Outcome) => void,
): Promise<void> {
  if (arrival.does === 'pay') await pay(wire, manners, urls['tpv-gateway'], arrival.purchase, tell);
  else if (arrival.does === 'block') tell(await block(wire, manners, urls.tarjetas, arrival.cardId));
  else tell(await transfer(wire, manners, urls.cuentas, arrival.order));
}

/** Open loop: each arrival is sent at its time, whether or not the earlier ones have been answered. */
export async function play(wire: Wire, lab: string, plan: Plan): Promise<Judged> {
  const run = `${lab}/api/runs/${plan.id}`;
  const unreported: Observation[] = [];
  const state = { isPlaying: true };
  const isPlaying = (): boolean => state.isPlaying;

  async function send(): Promise<void> {
    const startMs = Date.now();
    const underWay: Promise<void>[] = [];
    for (const [index, arrival] of plan.arrivals.entries()) {
      const lateMs = (): number => Date.now() - startMs - arrival.atMs;
      while (lateMs() < 0 && isPlaying()) await sleep(Math.min(-lateMs(), REPORT_EVERY_MS));
      if (!isPlaying()) return;
      const sent = { index, lateMs: lateMs() };
      const call = perform(wire, plan, arrival, (outcome) => unreported.push({ ...outcome, ...sent }));
      // Nothing awaits it until the last arrival, and an unhandled rejection would end the whole process.
      call.catch(() => undefined);
      underWay.push(call);
    }
    await Promise.all(underWay);
  }

  // Each side stops when the other does, so a run that is cancelled, or whose lab has gone, sends no more.
  async function report(): Promise<void> {
    while (isPlaying() || unreported.length > 0) {
      await sleep(REPORT_EVERY_MS);
      await ask(wire, 'POST', `${run}/observations`, { observations: unreported.splice(0) });
    }
  }

  await ask(wire, 'POST', `${run}/start`);
  await Promise.all([send, report].map((loop) => loop().finally(() => (state.isPlaying = false))));
  return ask(wire, 'POST', `${run}/finish`);
}

import { SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import { breakerStateOf, slotUseOf } from '../bank/gauges.ts';
import type { Host, Hosts } from '../bank/hosts.ts';
import type { LaneReport, Report } from '../link-messages.ts';
import { percentile, sum } from '../statistics.ts';
import type { BankFrame, Hop, Point } from './messages.ts';

const WINDOW_MS = 2_000;
/** Retries come a second or more after their payment, so a shorter window would swing between 0 and many. */
const CALLS_WINDOW_MS = 4_000;
/** A jammed bank answers in rounds, 8 s apart under a slow Antifraude. A shorter window would fall between two. */
const JAM_WINDOW_MS = 10_000;
/** A paused process keeps its line open. Hosts report four times a second. */
const MAX_SILENCE_MS = 2_500;

interface Reading {
  readonly atMs: number;
  readonly lanes: Report['lanes'];
  readonly approved: number;
  readonly unapproved: number;
}

type Gauges = Omit<BankFrame, 'ledger' | 'phones' | 'sales' | 'reversalsOwed' | 'skipped' | 'point'>;

/** Turns the hosts' reports into rates. It sees every caller's payments, k6's and curl's as well as the console's. */
export class Meter {
  readonly #hosts: Hosts;
  readonly #readings: Reading[] = [];
  #jammedSinceMs: number | undefined;

  constructor(hosts: Hosts) {
    this.#hosts = hosts;
  }

  add({ lanes, sightings }: Report): void {
    const atMs = Date.now();
    const approved = sightings.filter(({ saw }) => saw === 'approved').length;
    this.#readings.push({ atMs, lanes, approved, unapproved: sightings.length - approved });
    while ((this.#readings[0]?.atMs ?? atMs) <= atMs - JAM_WINDOW_MS) this.#readings.shift();
  }

  gauges(): Gauges {
    const awake = this.#awake();
    const count = (service: ServiceName): number => awake.filter((host) => host.service === service).length;
    const slots = slotUseOf(awake);
    this.#jammedSinceMs = slots.queued > 0 ? (this.#jammedSinceMs ?? Date.now()) : undefined;
    // It grows with the jam, so that the healthy answers from before do not hide it.
    const jammedMs = Date.now() - (this.#jammedSinceMs ?? Infinity);
    const windowMs = Math.min(JAM_WINDOW_MS, Math.max(WINDOW_MS, jammedMs));
    return {
      replicas: Object.fromEntries(SERVICE_NAMES.map((name) => [name, count(name)])) as Gauges['replicas'],
      hops: {
        accepting: this.#hop('accepting', 'calls', windowMs),
        forwarding: this.#hop('forwarding', 'attempts', windowMs),
        screening: this.#hop('screening', 'attempts', windowMs),
        holding: this.#hop('holding', 'attempts', windowMs),
      },
      approvedPerSecond: this.#perSecond('approved'),
      unapprovedPerSecond: this.#perSecond('unapproved'),
      slots,
    };
  }

  point(orphanedCents: number | null): Point {
    const latenciesMs = this.#lane('accepting').flatMap((lane) => lane.latenciesMs);
    const { working, abandoned } = slotUseOf(this.#awake());
    const payments = sum(this.#lane('accepting', CALLS_WINDOW_MS).map(({ calls }) => calls));
    const calls = sum(this.#lane('screening', CALLS_WINDOW_MS).map(({ attempts }) => attempts));
    return {
      atMs: Date.now(),
      offered: this.#hop('accepting', 'calls').perSecond,
      approved: this.#perSecond('approved'),
      p50Ms: percentile(latenciesMs, 0.5) ?? null,
      p99Ms: percentile(latenciesMs, 0.99) ?? null,
      busy: working + abandoned,
      abandoned,
      callsPerPayment: payments > 0 ? calls / payments : null,
      orphanedCents,
    };
  }

  #awake(): Host[] {
    return this.#hosts.all.filter((host) => host.isReady && Date.now() - host.heardAtMs < MAX_SILENCE_MS);
  }

  #within(windowMs: number): Reading[] {
    const fromMs = Date.now() - windowMs;
    return this.#readings.filter(({ atMs }) => atMs > fromMs);
  }

  #lane(name: string, windowMs = WINDOW_MS): LaneReport[] {
    return this.#within(windowMs).flatMap(({ lanes }) => lanes[name] ?? []);
  }

  #perSecond(answer: 'approved' | 'unapproved'): number {
    return (sum(this.#within(WINDOW_MS).map((reading) => reading[answer])) * 1_000) / WINDOW_MS;
  }

  #hop(name: string, counting: 'calls' | 'attempts', windowMs = WINDOW_MS): Hop {
    const reports = this.#lane(name, windowMs);
    const total = (field: 'calls' | 'attempts' | 'failures'): number =>
      sum(reports.map((report) => report[field]));
    return {
      perSecond: (total(counting) * 1_000) / windowMs,
      p50Ms: percentile(
        reports.flatMap(({ latenciesMs }) => latenciesMs),
        0.5,
      ),
      failedShare: Math.min(1, total('failures') / Math.max(1, total('calls'))),
      breaker: breakerStateOf(this.#awake(), name),
    };
  }
}

import type { BreakerState } from '@bcps/defences';
import { breakerStateOf, slotUseOf, type SlotUse } from '../bank/gauges.ts';
import type { Host, Hosts } from '../bank/hosts.ts';
import { REPORT_EVERY_MS, type FaultHit, type Report } from '../link-messages.ts';

/** Times are counted from the start of the run. */
export interface LaneTotals {
  calls: number;
  attempts: number;
  readonly attemptsAtMs: number[];
  readonly events: Record<string, number>;
  /** To the nearest report. */
  readonly firstAtMs: Record<string, number>;
}

/** To the nearest report. A host reports as it takes new settings, so a hit is never counted under later ones. */
export interface TimedHit extends FaultHit {
  readonly atMs: number;
}

export interface Sample {
  readonly atMs: number;
  readonly slots: SlotUse;
  /** Since the sample before. */
  readonly antifraudeCalls: number;
  readonly breaker: BreakerState | undefined;
}

/** Adds up what a bank's replicas report during a run. */
export class Recorder {
  readonly samples: Sample[] = [];
  readonly hits: TimedHit[] = [];
  readonly departed: Host[] = [];
  peakBusy = 0;
  abandonedMs = 0;
  readonly #lanes = new Map<string, LaneTotals>();
  readonly #hosts: Hosts;
  readonly #startMs = Date.now();
  readonly #sampling: NodeJS.Timeout;
  #sampledCalls = 0;

  constructor(hosts: Hosts) {
    this.#hosts = hosts.on('report', this.#add).on('left', this.#noteDeparture);
    this.#sampling = setInterval(() => this.#sample(), REPORT_EVERY_MS);
  }

  get elapsedMs(): number {
    return Date.now() - this.#startMs;
  }

  lane(name: string): LaneTotals {
    const totals = this.#lanes.get(name) ?? {
      calls: 0,
      attempts: 0,
      attemptsAtMs: [],
      events: {},
      firstAtMs: {},
    };
    this.#lanes.set(name, totals);
    return totals;
  }

  stop(): void {
    clearInterval(this.#sampling);
    this.#hosts.off('report', this.#add).off('left', this.#noteDeparture);
  }

  readonly #noteDeparture = (host: Host): void => void this.departed.push(host);

  readonly #add = (_host: Host, { atMs, lanes, slots, hits }: Report): void => {
    for (const hit of hits) this.hits.push({ ...hit, atMs: this.elapsedMs });
    this.peakBusy = Math.max(this.peakBusy, slots?.peakBusy ?? 0);
    this.abandonedMs += slots?.abandonedMs ?? 0;
    for (const [name, { calls, attempts, attemptsAtMs, events }] of Object.entries(lanes)) {
      const totals = this.lane(name);
      totals.calls += calls;
      totals.attempts += attempts;
      totals.attemptsAtMs.push(...attemptsAtMs.map((instant) => instant - this.#startMs));
      for (const [event, count] of Object.entries(events)) {
        totals.events[event] = (totals.events[event] ?? 0) + count;
        totals.firstAtMs[event] ??= atMs - this.#startMs;
      }
    }
  };

  #sample(): void {
    const hosts = this.#hosts.all;
    const { calls } = this.lane('judging');
    this.samples.push({
      atMs: this.elapsedMs,
      slots: slotUseOf(hosts),
      antifraudeCalls: calls - this.#sampledCalls,
      breaker: breakerStateOf(hosts, 'screening'),
    });
    this.#sampledCalls = calls;
  }
}

import type { ServiceName } from '@bcps/contracts';
import type { Settings } from './settings/schema.ts';

/** Hosts dial the lab here, over a WebSocket, and name themselves in the query. */
export const LINK_PATH = '/api/hosts';
export const REPORT_EVERY_MS = 250;

export interface HostIdentity {
  readonly bank: string;
  readonly service: ServiceName;
  readonly pid: number;
}

/** From the lab. It is the whole state and never a difference, so a host that missed some is still right. */
export interface Orders {
  readonly revision: number;
  readonly settings: Settings;
  /** Changes when the work in hand must be dropped. */
  readonly resetId: string;
  /** Changes when breakers, budgets and draws must start afresh. */
  readonly presetId: string;
  /** Changes when a service must count `failNext` again. */
  readonly failNextIds: Readonly<Partial<Record<ServiceName, string>>>;
}

/** What went through one policy since the last report. */
export interface LaneReport {
  /** Calls made to the policy, and attempts that came out at its far end. */
  calls: number;
  attempts: number;
  failures: number;
  /** Both lists stop at a few hundred entries; the counts do not. */
  latenciesMs: number[];
  attemptsAtMs: number[];
  /** What its defences did, such as `retrying`, `refused.bulkhead` or `breaker.open`. */
  events: Record<string, number>;
  /** Right now, by defence. */
  gauges: Record<string, Readonly<Record<string, number>>>;
}

/** How a purchase ended for its terminal. `nothing` means that it was left without a final answer. */
export interface Sighting {
  readonly terminalId: string;
  readonly key: string;
  readonly saw: 'approved' | 'refused' | 'nothing';
}

export interface FaultHit {
  /** The payment or transfer that it hit, or an empty text for other work. */
  readonly paymentId: string;
  readonly service: ServiceName;
  readonly fault: string;
}

export interface SpanRecord {
  readonly traceId: string;
  readonly spanId: string;
  readonly parentId: string | undefined;
  readonly service: ServiceName;
  readonly name: string;
  readonly kind: 'server' | 'client' | 'queue';
  readonly startMs: number;
  readonly durationMs: number;
  readonly attributes: Readonly<Record<string, unknown>>;
  readonly events: readonly { name: string; atMs: number; attributes: Readonly<Record<string, unknown>> }[];
}

/** Tarjetas's slots right now, and the time that they have spent since the last report for callers who had left. */
export interface SlotsReport {
  readonly working: number;
  readonly abandoned: number;
  readonly peakBusy: number;
  readonly abandonedMs: number;
}

/** Times are from `Date.now()`. */
export interface Report {
  readonly atMs: number;
  readonly lanes: Readonly<Record<string, LaneReport>>;
  readonly slots: SlotsReport | undefined;
  readonly hits: readonly FaultHit[];
  readonly sightings: readonly Sighting[];
  readonly spans: readonly SpanRecord[];
}

/** From a host, on a timer and straight after each set of orders. */
export interface HostMessage {
  readonly appliedRevision: number;
  readonly isReady: boolean;
  readonly report: Report;
}

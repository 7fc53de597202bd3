import { BREAKER_STATES, type BreakerState } from '@bcps/defences';
import { sum } from '../statistics.ts';
import type { Host } from './hosts.ts';

export interface SlotUse {
  readonly size: number;
  readonly working: number;
  readonly abandoned: number;
  readonly queued: number;
}

/** One gauge of one defence, added up over the replicas, as of their last reports. */
export function gaugeOf(hosts: readonly Host[], lane: string, defence: string, gauge: string): number {
  return sum(hosts.map(({ lastReport }) => lastReport?.lanes[lane]?.gauges[defence]?.[gauge] ?? 0));
}

export function slotUseOf(hosts: readonly Host[]): SlotUse {
  return {
    size: gaugeOf(hosts, 'authorizing', 'slots', 'size'),
    working: sum(hosts.map(({ lastReport }) => lastReport?.slots?.working ?? 0)),
    abandoned: sum(hosts.map(({ lastReport }) => lastReport?.slots?.abandoned ?? 0)),
    queued:
      gaugeOf(hosts, 'authorizing', 'slots', 'queued') + gaugeOf(hosts, 'authorizing', 'bulkhead', 'queued'),
  };
}

/** The state of the replica that is furthest from closed. Nothing, if the crossing has no breaker. */
export function breakerStateOf(hosts: readonly Host[], lane: string): BreakerState | undefined {
  const states = hosts.map(({ lastReport }) => lastReport?.lanes[lane]?.gauges.breaker?.state ?? -1);
  return BREAKER_STATES[Math.max(-1, ...states)];
}

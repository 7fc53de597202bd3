import { percentilesOf } from '../host/latency.ts';
import type { CrossingName, CrossingSettings, Faults, Settings } from '../settings/schema.ts';

export type Retry = Exclude<CrossingSettings['retry'], false>;

/** One service's call to another, with what the rules need to know about both ends. */
export interface Call extends Omit<CrossingSettings, 'retry'> {
  readonly name: CrossingName;
  readonly callee: string;
  /** Off, too, if it allows only one attempt. */
  readonly retry: Retry | false;
  /** The shortest limit outside this call, and the setting that it comes from. */
  readonly budget: { readonly key: string; readonly ms: number };
  readonly faults: Faults;
  readonly p50Ms: number;
  readonly p99Ms: number;
  /** It is made while a payment holds one of Tarjetas's slots. */
  readonly holdsSlot: boolean;
}

const ENDS = [
  { name: 'forwarding', service: 'tarjetas', callee: 'Tarjetas', holdsSlot: false },
  { name: 'screening', service: 'antifraude', callee: 'Antifraude', holdsSlot: true },
  { name: 'holding', service: 'cuentas', callee: 'Cuentas', holdsSlot: true },
  { name: 'validating', service: 'antifraude', callee: 'Antifraude', holdsSlot: false },
] as const;

export function callsOf(settings: Settings): Call[] {
  const terminal = { key: 'terminal.timeout', ms: settings.terminal.timeout };
  const gateway = { key: 'forwarding.timeout', ms: settings.forwarding.timeout || Infinity };
  return ENDS.map(({ service, ...ends }) => {
    const { retry, ...crossing } = settings[ends.name];
    const faults = settings.faults[service];
    const { p50, p99 } = percentilesOf(faults.latency);
    return {
      ...ends,
      ...crossing,
      retry: retry && retry.attempts > 1 && retry,
      budget: ends.holdsSlot && gateway.ms < terminal.ms ? gateway : terminal,
      faults,
      p50Ms: p50,
      p99Ms: p99,
    };
  });
}

/** A dependency whose median is beyond the caller's patience is down, and no timeout should wait for it. */
export const isAnswering = ({ p50Ms, budget }: Call): boolean => p50Ms < budget.ms;

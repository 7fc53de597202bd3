import { SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import type { Faults, Settings } from '../settings/schema.ts';
import type { TimedHit } from './recorder.ts';

/** The settings that were in force from one time until those of the next spell. */
export interface Spell {
  readonly fromMs: number;
  readonly settings: Settings;
}

/** Each setting that switches a fault on, and the name under which a host reports that it struck. */
const HIT_BY_SETTING = {
  latency: 'latency',
  errorRate: 'error',
  failNext: 'fail-next',
  lostReplyRate: 'lost-reply',
  resetRate: 'reset',
  outage: 'outage',
  capacity: 'capacity',
  databaseLatency: 'slow-database',
} satisfies Partial<Record<keyof Faults, string>>;

type FaultSetting = keyof typeof HIT_BY_SETTING;

/** The stretches of time over which a fault was on with one value. */
function* stretchesOf(
  spells: readonly Spell[],
  service: ServiceName,
  setting: FaultSetting,
): Generator<{ fromMs: number; untilMs: number }> {
  const values = spells.map(({ settings }) => settings.faults[service][setting]);
  const changes = spells
    .map(({ fromMs }, index) => ({ fromMs, value: values[index] }))
    .filter(({ value }, index) => JSON.stringify(value) !== JSON.stringify(values[index - 1]));
  for (const [index, { fromMs, value }] of changes.entries()) {
    if (value && value !== 'normal') yield { fromMs, untilMs: changes[index + 1]?.fromMs ?? Infinity };
  }
}

/** Names each fault that was switched on and struck no call before it was changed again. */
export function* idleFaults(spells: readonly Spell[], hits: readonly TimedHit[]): Generator<string> {
  for (const service of SERVICE_NAMES) {
    for (const [setting, fault] of Object.entries(HIT_BY_SETTING) as [FaultSetting, string][]) {
      const own = hits.filter((hit) => hit.service === service && hit.fault === fault);
      for (const { fromMs, untilMs } of stretchesOf(spells, service, setting)) {
        if (own.some(({ atMs }) => fromMs < atMs && atMs <= untilMs)) continue;
        yield `faults.${service}.${setting}, set at ${(fromMs / 1_000).toFixed(1)} s, never took effect`;
      }
    }
  }
}

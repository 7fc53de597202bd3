import { CALLER_PATIENCE_MS } from '@bcps/contracts';
import * as cuentas from '@bcps/cuentas/policies';
import { breaker, bulkhead, retry, Slots, type Policy } from '@bcps/defences';
import * as tarjetas from '@bcps/tarjetas/policies';
import * as gateway from '@bcps/tpv-gateway/policies';
import { toSetting } from './numbers.ts';
import { ORDERABLE, Settings, type CrossingSettings, type Faults, type PresetName } from './schema.ts';

function declared(policy: Policy<never, unknown>, name: string): Record<string, unknown> | false {
  const defence = policy.defences.find((each) => each.name === name);
  return defence ? toSetting(defence) : false;
}

function crossing(policy: Policy<never, unknown>): object {
  const timeout = declared(policy, 'timeout');
  const listed = policy.defences.map(({ name }) => name).filter((name) => name !== 'fallback');
  return {
    timeout: timeout && timeout.ms,
    retry: declared(policy, 'retry'),
    breaker: declared(policy, 'breaker'),
    bulkhead: declared(policy, 'bulkhead'),
    fallback: declared(policy, 'fallback') !== false,
    order: [...ORDERABLE.filter((name) => !listed.includes(name)), ...listed],
  };
}

const HEALTHY: Faults = {
  latency: 0,
  errorRate: 0,
  failNext: 0,
  status: 503,
  retryAfter: 0,
  lostReplyRate: 0,
  resetRate: 0,
  outage: false,
  capacity: false,
  databaseLatency: 0,
};

const { maxKeys, ...rateLimit } = declared(gateway.accepting, 'rateLimit') || {};

/** Read from each service's `policies.ts`, so it is exactly what the services do when there is no lab. */
const safe = Settings.parse({
  preset: 'safe',
  seed: 1,
  sizedFor: { rate: 5 },
  deadline: true,
  idempotency: true,
  reversals: true,
  terminal: { timeout: CALLER_PATIENCE_MS, attempts: 3, repeatAfter: false },
  gateway: { rateLimit, shedding: declared(gateway.accepting, 'shedding') },
  tarjetas: { slots: tarjetas.SLOTS, bulkhead: declared(tarjetas.authorizing(new Slots(1)), 'bulkhead') },
  cuentas: {
    holdTtl: cuentas.HOLD_TTL_MS,
    reconciler: {
      tries: cuentas.PERSISTENCE.tries,
      firstWait: cuentas.PERSISTENCE.firstWaitMs,
      maxWait: cuentas.PERSISTENCE.maxWaitMs,
      perSecond: (declared(cuentas.reconciling, 'pacing') || {}).perSecond,
    },
  },
  forwarding: crossing(gateway.forwarding),
  screening: crossing(tarjetas.screening),
  holding: crossing(tarjetas.holding),
  validating: crossing(cuentas.validating),
  faults: {
    'tpv-gateway': HEALTHY,
    tarjetas: HEALTHY,
    antifraude: { ...HEALTHY, latency: 'normal' },
    cuentas: HEALTHY,
  },
});

const OFF = { timeout: false, retry: false, breaker: false, bulkhead: false, fallback: false } as const;

const naive: Settings = {
  ...safe,
  preset: 'naive',
  deadline: false,
  idempotency: false,
  reversals: false,
  terminal: { ...safe.terminal, attempts: 1 },
  gateway: { rateLimit: false, shedding: false },
  tarjetas: { ...safe.tarjetas, bulkhead: false },
  forwarding: { ...safe.forwarding, ...OFF },
  screening: { ...safe.screening, ...OFF },
  holding: { ...safe.holding, ...OFF },
  validating: { ...safe.validating, ...OFF },
};

const WIDE = { slots: 256, queue: 256, maxWait: 500, shrinkAfter: false } as const;
/** So wide that Antifraude could be given more than it can do in time, so the bulkhead finds its limit. */
const ADAPTIVE = { ...WIDE, shrinkAfter: 500 };

const highVolume: Settings = {
  ...safe,
  preset: 'high-volume',
  sizedFor: { rate: 1_000 },
  gateway: {
    rateLimit: { perSecond: 10_000, burst: 10_000 },
    shedding: { maxInFlight: 256, minRemaining: 20 },
  },
  tarjetas: { slots: 288, bulkhead: WIDE },
  forwarding: { ...safe.forwarding, bulkhead: WIDE },
  screening: { ...safe.screening, bulkhead: ADAPTIVE },
  holding: { ...safe.holding, bulkhead: WIDE },
  validating: { ...safe.validating, bulkhead: ADAPTIVE },
  faults: { ...safe.faults, antifraude: HEALTHY },
};

export const PRESETS: Readonly<Record<PresetName, Settings>> = { safe, naive, 'high-volume': highVolume };

const switchedOn = (settings: CrossingSettings): object => ({
  ...settings,
  retry: settings.retry || toSetting(retry()),
  breaker: settings.breaker || toSetting(breaker()),
  bulkhead: settings.bulkhead || toSetting(bulkhead()),
});

const LIMITED = { ...HEALTHY, capacity: { workers: 1, queue: 1_000 } };

/** The numbers that something takes when it is switched on without any. */
export const DEFAULTS: object = {
  ...safe,
  terminal: { ...safe.terminal, repeatAfter: 2_000 },
  forwarding: switchedOn(safe.forwarding),
  screening: switchedOn(safe.screening),
  holding: switchedOn(safe.holding),
  validating: switchedOn(safe.validating),
  faults: { 'tpv-gateway': LIMITED, tarjetas: LIMITED, antifraude: LIMITED, cuentas: LIMITED },
};

import { applyPatch } from '../settings/patch.ts';
import { PRESETS } from '../settings/presets.ts';

const QUICK = { timeout: 500, breaker: { open: 200 } };

/** Every defence on. The waits are short, so that one outage does not idle the terminals until the next. */
export const TORTURE_SETTINGS = applyPatch(PRESETS['high-volume'], {
  terminal: { timeout: 2_000, attempts: 3, repeatAfter: 700 },
  cuentas: { reconciler: { tries: 100, firstWait: 100, maxWait: 500, perSecond: 200 } },
  forwarding: { breaker: QUICK.breaker },
  screening: QUICK,
  holding: QUICK,
  validating: QUICK,
});

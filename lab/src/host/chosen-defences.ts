import { breaker, bulkhead, fallback, retry, timeout, type Defence, type Policy } from '@bcps/defences';
import { fromSetting } from '../settings/numbers.ts';
import { CROSSINGS, type CrossingSettings, type Settings } from '../settings/schema.ts';
import { assumingValid } from './spoilers.ts';

type AnyDefence = Defence<never, unknown>;

const CATALOGUE = { retry: retry(), bulkhead: bulkhead(), breaker: breaker(), timeout: timeout() };
const ASSUME_VALID: AnyDefence = { name: 'assume-valid', numbers: {}, start: () => assumingValid };

/** Nothing if the setting is off, and the defence as declared if there is no setting for it. */
function tuned(defence: AnyDefence, setting: object | number | false | undefined): AnyDefence[] {
  if (setting === undefined) return [defence];
  return setting === false ? [] : [{ ...defence, numbers: fromSetting(defence, setting) }];
}

/** Any defence can be put on a crossing, in any order. A fallback is always outermost. */
function ofCrossing(settings: CrossingSettings): AnyDefence[] {
  return [
    ...(settings.fallback === 'assume-valid' ? [ASSUME_VALID] : []),
    ...(settings.fallback ? [fallback()] : []),
    ...settings.order.flatMap((name) => tuned(CATALOGUE[name], settings[name])),
  ];
}

/** The defences that the settings put in the place of a policy's own. */
export function chosenDefences(policy: Policy<never, unknown>, settings: Settings): AnyDefence[] {
  const crossing = CROSSINGS.find((name) => name === policy.name);
  if (crossing) return ofCrossing(settings[crossing]);

  const { gateway, tarjetas, cuentas } = settings;
  const switches: Record<string, object | number | false> = {
    budget: settings.deadline && settings.terminal.timeout,
    slots: { slots: tarjetas.slots },
    'accepting.rateLimit': gateway.rateLimit,
    'accepting.shedding': gateway.shedding,
    'authorizing.bulkhead': tarjetas.bulkhead,
    'reconciling.pacing': { perSecond: cuentas.reconciler.perSecond },
  };
  return policy.defences.flatMap((each) =>
    tuned(each, switches[`${policy.name}.${each.name}`] ?? switches[each.name]),
  );
}

import type { Settings } from '../settings/schema.ts';
import { callsOf } from './calls.ts';
import type { Finding } from './finding.ts';
import { aboutBreaker } from './rules/breakers.ts';
import { aboutMoney } from './rules/money.ts';
import { aboutRetry, aboutRetryLayers } from './rules/retries.ts';
import { aboutAdmission, aboutSlots } from './rules/slots.ts';
import { aboutTimeout } from './rules/timeouts.ts';

export type { Finding } from './finding.ts';

/** What is wrong with these settings at this many payments a second, errors first. It runs nothing. */
export function findingsOf(settings: Settings, rate = settings.sizedFor.rate): Finding[] {
  const calls = callsOf(settings);
  const findings = [
    ...aboutMoney(settings, calls),
    ...calls.flatMap((call) => [
      ...aboutTimeout(settings, call),
      ...aboutRetry(settings, call),
      ...aboutBreaker(call, rate),
    ]),
    ...aboutRetryLayers(settings, calls),
    ...aboutSlots(settings, calls, rate),
    ...aboutAdmission(settings),
  ];
  return findings.sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
}

import { SERVICE_NAMES } from '@bcps/contracts';
import { percentilesOf } from '../host/latency.ts';
import type { ArmResult } from '../lessons/judge.ts';
import { assignmentsOf } from '../settings/dotted.ts';
import { applyPatch } from '../settings/patch.ts';
import type { Settings } from '../settings/schema.ts';

export interface Window {
  readonly fromMs: number;
  readonly untilMs: number;
}

/** `status` and `retryAfter` only shape other faults, and a latency in figures may be a healthy one. */
const HARMLESS = /\.(status|retryAfter)=|\.latency(?!=slow|=sluggish)|=(0|false)$/;

const faultsIn = ({ faults }: Settings): string[] =>
  assignmentsOf(faults).filter((assignment) => !HARMLESS.test(assignment));

const isSlower = (one: Settings, other: Settings): boolean =>
  SERVICE_NAMES.some((service) => {
    const [its, theirs] = [
      percentilesOf(one.faults[service].latency),
      percentilesOf(other.faults[service].latency),
    ];
    return its.p50 + its.p99 > theirs.p50 + theirs.p99;
  });

/**
 * When the bank was under a fault. One that lasts the whole run, such as a limit on capacity, is the setting for
 * those that come and go, so it is marked only if there are no others.
 */
export function faultWindowsOf(
  { settings, changes }: Pick<ArmResult, 'settings' | 'changes'>,
  endMs: number,
): Window[] {
  let current = settings;
  const stages = [{ atMs: 0, set: {} }, ...changes].map(({ atMs, set }, index) => {
    current = applyPatch(current, set);
    return {
      fromMs: atMs,
      untilMs: changes[index]?.atMs ?? endMs,
      state: current,
      faults: faultsIn(current),
    };
  });
  const isPassing = (fault: string): boolean =>
    !fault.includes('.latency=') && !stages.every(({ faults }) => faults.includes(fault));
  const passing = stages.filter(
    ({ state, faults }) => faults.some(isPassing) || stages.some((other) => isSlower(state, other.state)),
  );

  const windows: Window[] = [];
  const marked = passing.length > 0 ? passing : stages.filter(({ faults }) => faults.length > 0);
  for (const { fromMs, untilMs } of marked) {
    const joined = windows.at(-1)?.untilMs === fromMs ? windows.pop() : undefined;
    windows.push({ fromMs: joined?.fromMs ?? fromMs, untilMs });
  }
  return windows;
}

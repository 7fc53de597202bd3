import { percent } from '../check/finding.ts';
import type { ArmResult } from '../lessons/judge.ts';
import { boundsOf, shareOf, SURE } from './confidence.ts';
import { spreadOf } from './quantiles.ts';
import type { Trial } from './trials.ts';

const MAX_LATE_MS = 100;
/** What the lab may add to a call, on top of the latency that it was told to add. */
const OVERHEAD_MS = 30;

/** Why a trial measured the machine and not the settings. A busy machine's delays would be taken for the dependency's. */
export function doubtAbout(
  { settings, tolerance }: Trial,
  { invalidBecause, calls, measures }: Pick<ArmResult, 'invalidBecause' | 'calls' | 'measures'>,
): string | undefined {
  if (invalidBecause.length > 0) return invalidBecause.join('; ');

  const late = calls.filter(({ lateMs }) => lateMs > MAX_LATE_MS).length;
  if (late > tolerance * calls.length)
    return `${late} of ${calls.length} calls were sent over ${MAX_LATE_MS} ms late`;

  const stalled = (measures['holding.timeouts'] ?? 0) + (measures['holding.breakerRefusals'] ?? 0);
  if (stalled > tolerance * calls.length) return `${stalled} calls to a healthy Cuentas failed`;

  const latencies = spreadOf(settings.faults.antifraude.latency);
  const limitMs = (settings.screening.timeout || Infinity) - OVERHEAD_MS;
  const explained = latencies.filter((ms) => ms > limitMs).length / latencies.length;
  const cutOff = { count: measures['screening.timeouts'] ?? 0, of: measures['screening.attempts'] ?? 0 };
  return boundsOf(cutOff, SURE['99.5%']).low > explained + tolerance
    ? `${percent(shareOf(cutOff))} of calls timed out, where the latency explains ${percent(explained)}`
    : undefined;
}

import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../../../lab/src/statistics.ts';
import { median, spread, type Figure } from '../figures.ts';
import { openLoop, rateBetween } from '../load.ts';
import type { LabBank, Rig } from '../rig.ts';
import { peakOf, WARM_UP_MS } from './speed.ts';

const RUN_MS = 12_000;
/** Goodput is counted from here on, so it is that of the overload and not of its first moments. */
const STEADY_FROM_MS = 3_000;

async function pastAntifraudesCapacity(bank: LabBank): Promise<Figure[]> {
  const [workers, latencyMs] = [8, 80];
  const capacity = (workers * 1_000) / latencyMs;
  // A queue so long that Antifraude never refuses: the bank has to find the limit by itself.
  await bank.set({
    preset: 'high-volume',
    faults: { antifraude: { latency: latencyMs, capacity: { workers, queue: 10_000 } } },
  });
  const block = async (): Promise<boolean> =>
    (await bank.clients.tarjetas.post('/cards/card_luis/block')).status === 200;
  const [shops, luis] = await Promise.all([
    openLoop(bank.pay, 10 * capacity, RUN_MS),
    openLoop(block, 25, RUN_MS),
  ]);

  const share = rateBetween(shops.successes, STEADY_FROM_MS, RUN_MS) / capacity;
  const failures = Array.from({ length: luis.sent - luis.successes.length }, () => Infinity);
  const p99Ms = percentile([...luis.successes.map(({ tookMs }) => tookMs), ...failures], 0.99) ?? Infinity;
  return [
    {
      measure: "Goodput at 10× Antifraude's capacity, of that capacity",
      value: spread([share * 100], '%'),
      target: 'at least 90%',
      isMet: share >= 0.9,
    },
    {
      measure: "… Luis's p99 meanwhile",
      value: spread([p99Ms], ' ms'),
      target: 'under 100 ms',
      isMet: p99Ms < 100,
    },
  ];
}

async function pastItsOwnPeak(bank: LabBank): Promise<Figure[]> {
  await bank.set({ preset: 'high-volume' });
  const peak = median([await peakOf(bank.pay)(), await peakOf(bank.pay)(), await peakOf(bank.pay)()]);
  const { successes } = await openLoop(bank.pay, 2 * peak, RUN_MS);
  const share =
    rateBetween(
      successes.filter(({ tookMs }) => tookMs < 5_000),
      STEADY_FROM_MS,
      RUN_MS,
    ) / peak;
  return [
    {
      measure: "Goodput at twice the bank's peak, of that peak",
      value: spread([share * 100], '%'),
      target: 'at least 70%',
      isMet: share >= 0.7,
    },
  ];
}

async function afterAnOutage(bank: LabBank, kind: string, fault: object): Promise<Figure> {
  const [perSecond, fromMs, untilMs, stepMs] = [500, 1_000, 11_000, 250];
  await bank.set({ preset: 'high-volume' });
  const [{ successes }] = await Promise.all([
    openLoop(bank.pay, perSecond, untilMs + 5_000),
    sleep(fromMs).then(() => bank.set({ faults: { antifraude: fault } })),
    sleep(untilMs).then(() => bank.set({ faults: { antifraude: { outage: false, latency: 0 } } })),
  ]);
  // The first moment from which every later second has 90% of the offered rate.
  const starts = Array.from({ length: 4_000 / stepMs }, (_, step) => step * stepMs);
  const isLow = (afterMs: number): boolean =>
    rateBetween(successes, untilMs + afterMs, untilMs + afterMs + 1_000) < 0.9 * perSecond;
  const recoveryMs = (starts.findLast(isLow) ?? -stepMs) + stepMs;
  const value = recoveryMs >= 4_000 ? 'over 4 s' : `${recoveryMs / 1_000} s`;
  return {
    measure: `Back to 90% after Antifraude is ${kind} for 10 s`,
    value,
    target: 'within 3 s',
    isMet: recoveryMs <= 3_000,
  };
}

/** Whether the bank keeps doing useful work when it is asked for too much. */
export async function overload(rig: Rig): Promise<Figure[]> {
  const bank = await rig.bank();
  await peakOf(bank.pay, WARM_UP_MS)();
  return [
    ...(await pastAntifraudesCapacity(bank)),
    ...(await pastItsOwnPeak(bank)),
    await afterAnOutage(bank, 'down', { outage: true }),
    await afterAnOutage(bank, 'slow', { latency: 'slow' }),
  ];
}

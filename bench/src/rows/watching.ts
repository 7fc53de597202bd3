import { createServer } from 'node:http';
import { listen } from '@bcps/runtime';
import { alternate, percents, ratios, spread, type Figure } from '../figures.ts';
import type { Rig } from '../rig.ts';
import { peakOf, WARM_UP_MS } from './speed.ts';

/** As many as the services' own bulkheads let through, since without the lab they cannot be widened. */
const TERMINALS_WITHOUT_LAB = 20;

/** What it costs to be watched: by a trace of every payment, and by the lab. */
export async function watching(rig: Rig): Promise<Figure[]> {
  const collector = createServer((request, response) => request.resume().on('end', () => response.end()));
  const port = await listen(collector, '127.0.0.1', 0);
  rig.later(() => new Promise((closed) => collector.close(closed).closeAllConnections()));

  const bank = await rig.bank();
  const traced = await rig.bank({ OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}` });
  const plain = await rig.plain();
  for (const { pay } of [bank, traced]) await peakOf(pay, WARM_UP_MS)();
  const tracing = await alternate(3, { bank: peakOf(bank.pay), traced: peakOf(traced.pay) });

  await bank.set({ preset: 'safe', faults: { antifraude: { latency: 0 } } });
  await peakOf(plain.pay, WARM_UP_MS, TERMINALS_WITHOUT_LAB)();
  const taps = await alternate(3, {
    bank: peakOf(bank.pay, 3_000, TERMINALS_WITHOUT_LAB),
    plain: peakOf(plain.pay, 3_000, TERMINALS_WITHOUT_LAB),
  });
  return [
    {
      measure: 'With every payment traced over OTLP, of the usual rate',
      value: spread(percents(ratios(tracing.traced, tracing.bank)), '%'),
    },
    {
      measure: 'Under the lab, of the rate of the services alone',
      value: spread(percents(ratios(taps.bank, taps.plain)), '%'),
    },
  ];
}

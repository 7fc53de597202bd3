import { alternate, median, percents, ratios, spread, type Figure } from '../figures.ts';
import { closedLoop, payments, type Call } from '../load.ts';
import { CARD_IDS, type Rig } from '../rig.ts';

export const TERMINALS = 64;
export const WARM_UP_MS = 8_000;

export const peakOf =
  (pay: Call, durationMs = 3_000, terminals = TERMINALS) =>
  async (): Promise<number> =>
    (await closedLoop(pay, terminals, durationMs)).rate;

const loneMsOf = (pay: Call) => async (): Promise<number> =>
  median((await closedLoop(pay, 1, 1_000)).successes.map(({ tookMs }) => tookMs));

/** The bank against the same libraries composed the textbook way. */
export async function speed(rig: Rig): Promise<Figure[]> {
  const [bank, textbook, unlimited] = [await rig.bank(), await rig.textbook('on'), await rig.textbook('off')];
  for (const { pay } of [bank, textbook, unlimited]) await peakOf(pay, WARM_UP_MS)();

  const hotPay = payments(bank.clients['tpv-gateway'], CARD_IDS.slice(0, 1));
  const rate = await alternate(5, {
    bank: peakOf(bank.pay),
    textbook: peakOf(textbook.pay),
    unlimited: peakOf(unlimited.pay),
  });
  const lone = await alternate(5, {
    bank: loneMsOf(bank.pay),
    textbook: loneMsOf(textbook.pay),
    unlimited: loneMsOf(unlimited.pay),
  });
  const hot = await alternate(3, { usual: peakOf(bank.pay), hot: peakOf(hotPay) });

  const gain = ratios(rate.bank, rate.textbook);
  const wait = ratios(lone.bank, lone.textbook);
  const hotShare = ratios(hot.hot, hot.usual);
  return [
    { measure: 'Approved payments a second: the bank', value: spread(rate.bank, '') },
    { measure: '… the baseline', value: spread(rate.textbook, '') },
    { measure: '… the baseline without bottleneck', value: spread(rate.unlimited, '') },
    {
      measure: '… the bank over the baseline',
      value: spread(gain, '×'),
      target: 'at least 4×',
      isMet: median(gain) >= 4,
    },
    {
      measure: '… over the baseline without bottleneck',
      value: spread(ratios(rate.bank, rate.unlimited), '×'),
    },
    { measure: 'Median latency of a lone payment: the bank', value: spread(lone.bank, ' ms') },
    { measure: '… the baseline', value: spread(lone.textbook, ' ms') },
    { measure: '… the baseline without bottleneck', value: spread(lone.unlimited, ' ms') },
    {
      measure: '… the bank over the baseline',
      value: spread(wait, '×'),
      target: 'at most 0.25×',
      isMet: median(wait) <= 0.25,
    },
    {
      measure: '… over the baseline without bottleneck',
      value: spread(ratios(lone.bank, lone.unlimited), '×'),
    },
    {
      measure: 'One hot account, of the usual rate',
      value: spread(percents(hotShare), '%'),
      target: 'at least 50%',
      isMet: median(hotShare) >= 0.5,
    },
  ];
}

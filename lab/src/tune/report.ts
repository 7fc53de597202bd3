import { figure, percent, time } from '../check/finding.ts';
import { paragraph, plain } from '../cli/output.ts';
import { percentilesOf } from '../host/latency.ts';
import { mostHeldOf, type Assessed } from './assess.ts';
import { nameOf, worstMsOf, type Candidate } from './candidate.ts';
import { chartOf, letterOf } from './chart.ts';
import { boundsOf } from './confidence.ts';
import type { Confirmation } from './confirm.ts';
import type { Decision } from './decisions.ts';
import { timeoutsOf, usableMsOf } from './grid.ts';
import type { Request } from './request.ts';
import { fullSizeOf, speedOf } from './scale.ts';
import { obstacleTo, type Range, type Swept } from './sweep.ts';

/** Every column is aligned left, because most cells are words. */
function columns(rows: readonly (readonly string[])[]): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) => `  ${row.map((cell, column) => cell.padEnd(widthOf(column))).join('  ')}`.trimEnd())
    .join('\n');
}

export function introductionTo(request: Request): string {
  const { rate, slots, budget, goals, origin, errorRate, sweep } = request;
  const { p50, p90, p99 } = percentilesOf(request.latency);
  const speed = speedOf(request);
  const failing = errorRate > 0 ? `; ${percent(errorRate)} of calls fail` : '';
  const size = fullSizeOf(request, speed).toPrecision(2);
  const clock = speed === 1 ? 'in real time' : `on a clock at ${Number(speed.toPrecision(2))}× real speed`;
  return columns([
    ['Given', `${figure(rate)} payments a second, ${slots} slots, a budget of ${time(budget)}`],
    [
      'Latency',
      `p50 ${time(p50)}, p90 ${time(p90)}, p99 ${time(p99)}${origin ? `, from ${plain(origin)}` : ''}${failing}`,
    ],
    [
      'Goals',
      `lose at most ${percent(goals.lost)} when it is healthy; hold at most ${mostHeldOf(request)} slots when it hangs`,
    ],
    ['Method', `${sweep.payments} payments a healthy trial, at ${Number(size)}× the rate and pool, ${clock}`],
  ]);
}

const HEADINGS = ['Timeout', 'Bulkhead', 'Lost', 'At most', 'Held'];

function cellsOf(each: Assessed): string[] {
  const { healthy, hung, bulkhead } = each;
  return [
    nameOf(each),
    String(bulkhead),
    healthy ? `${healthy.lost.count}/${healthy.lost.of}` : '–',
    healthy ? percent(boundsOf(healthy.lost).high) : '–',
    hung ? String(hung.slotsHeld) : '–',
  ];
}

function verdictOf({ verdict, misses, breaks }: Assessed): string {
  if (verdict !== 'unsafe') return verdict === 'safe' ? 'safe' : 'too close to tell';
  return `no: ${(misses.length > 0 ? misses : breaks).join(', ')}`;
}

const stretch = ({ from, to }: Range, format: (value: number) => string): string =>
  from === to ? format(from) : `${format(from)} to ${format(to)}`;

function conclusionOf(request: Request, swept: Swept): string {
  const { window } = swept;
  if (!window) return `There is no safe window.\n${paragraph(obstacleTo(request, swept))}`;
  const { chosen, timeouts, bulkheads } = window;
  return `The safe window, among the values tried\n${columns([
    ...timeouts.map((range) => [
      `Timeout, ${range.attempts} attempt${range.attempts > 1 ? 's' : ''}`,
      stretch(range, time),
    ]),
    ['Bulkhead', `${stretch(bulkheads, String)} slots`],
    [
      'Chosen',
      `${nameOf(chosen)} behind ${chosen.bulkhead} slots: it loses least, and then gives up soonest`,
    ],
  ])}`;
}

export function reportOnSweep(request: Request, swept: Swept): string {
  const tried = [...swept.pairs, ...swept.bulkheads];
  if (tried.length === 0) return conclusionOf(request, swept);
  const rows = tried.map((each, index) => [letterOf(each, index), ...cellsOf(each), verdictOf(each)]);
  const untried = timeoutsOf(request).length * request.sweep.attempts.length - swept.pairs.length;
  const notes = [
    '"At most" is the true loss, with 95% confidence.',
    ...(untried > 0
      ? [`${untried} more were not run: their attempts do not fit in ${time(usableMsOf(request))}.`]
      : []),
  ];
  return [
    `${columns([['', ...HEADINGS, 'Verdict'], ...rows])}\n${paragraph(notes.join(' '))}`,
    chartOf(request, tried),
    conclusionOf(request, swept),
  ].join('\n\n');
}

export function reportOnConfirmation(confirmations: readonly Confirmation[]): string {
  const rows = confirmations.map((each) => [
    each.place,
    ...cellsOf(each),
    `${each.agrees ? 'agrees' : 'DISAGREES'}${each.misses.length > 0 ? `: ${each.misses.join(', ')}` : ''}`,
  ]);
  return `A fresh run, with other arrivals and latencies\n${columns([['', ...HEADINGS], ...rows])}`;
}

/** The trials ran on a slower clock, where the bank's own needs are a small part of the budget. */
export function caveatAbout(request: Request, chosen: Candidate): string | undefined {
  if (worstMsOf(request, chosen) <= usableMsOf(request, 1)) return undefined;
  return (
    'These numbers are for your service. In real time BCPS Bank keeps too much of so short a budget for its hold, ' +
    'so with this file it may lose more payments than the trials did.'
  );
}

const LABELS: Decision = {
  operation: '',
  budget: 'Budget',
  p50: 'Measured p50',
  p99: 'Measured p99',
  timeout: 'Timeout',
  retry: 'Retry',
  idempotency: 'Idempotency',
  breaker: 'Breaker',
  bulkhead: 'Bulkhead',
  fallback: 'Fallback',
  userSees: 'The user sees',
};

export function reportOnDecisions(decisions: readonly Decision[]): string {
  const keys = Object.keys(LABELS) as (keyof Decision)[];
  return `Decisions\n${columns(keys.map((key) => [LABELS, ...decisions].map((column) => column[key])))}`;
}

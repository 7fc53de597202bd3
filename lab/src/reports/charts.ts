import { area, line } from 'd3-shape';
import { html } from 'htm/preact';
import type { ComponentChild } from 'preact';
import { formatMs } from '../formats.ts';
import type { ArmResult } from '../lessons/judge.ts';
import type { Call } from '../lessons/measures.ts';
import type { Sample } from '../lessons/recorder.ts';
import { sum } from '../statistics.ts';
import type { Scales } from './plot.ts';

export interface Chart {
  readonly title: string;
  /** The class of each kind of mark, and what it stands for. */
  readonly legend: Readonly<Record<string, string>>;
  readonly format: (value: number) => string;
  /** The highest value in an arm. All arms are drawn to the highest of these, so that they can be compared. */
  top(arm: ArmResult): number;
  draw(arm: ArmResult, scales: Scales): ComponentChild;
}

const OUTCOMES = {
  good: 'approved or done',
  refused: 'declined, rejected or pending',
  failed: 'no final answer',
};

const outcomeOf = ({ status }: Call): keyof typeof OUTCOMES =>
  status === 'failed' ? 'failed' : ['approved', 'done', 'completed'].includes(status) ? 'good' : 'refused';

const highest = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

/** A chart of bars, one a second, whose parts are stacked in the order of the legend. */
function barChart(
  title: string,
  legend: Chart['legend'],
  eventsOf: (arm: ArmResult) => { atMs: number; kind: string; count: number }[],
): Chart {
  function barsOf(arm: ArmResult): [number, Record<string, number>][] {
    const bars = new Map<number, Record<string, number>>();
    for (const { atMs, kind, count } of eventsOf(arm)) {
      const startMs = Math.floor(atMs / 1_000) * 1_000;
      const bar = bars.get(startMs) ?? {};
      bars.set(startMs, { ...bar, [kind]: (bar[kind] ?? 0) + count });
    }
    return [...bars];
  }
  return {
    title,
    legend,
    format: String,
    top: (arm) => highest(barsOf(arm).map(([, bar]) => sum(Object.values(bar)))),
    draw: (arm, { x, y }) =>
      barsOf(arm).map(([startMs, bar]) => {
        let base = 0;
        return Object.entries(legend).map(([kind, meaning]) => {
          const count = bar[kind];
          if (!count) return undefined;
          const outline = `M${x(startMs + 60)} ${y(base)}H${x(startMs + 940)}V${y((base += count))}H${x(startMs + 60)}z`;
          return html`<path class=${kind} d=${outline}><title>${count} ${meaning}</title></path>`;
        });
      }),
  };
}

const latency: Chart = {
  title: 'How long each caller waited, by when they called',
  legend: { ...OUTCOMES, ring: 'a card block' },
  format: formatMs,
  top: ({ calls }) => highest(calls.map(({ durationMs }) => durationMs)),
  draw: ({ calls }, { x, y }) => [
    Object.keys(OUTCOMES).map((kind) => {
      const dots = calls
        .filter((call) => outcomeOf(call) === kind)
        .map(({ atMs, durationMs }) => `M${x(atMs)} ${y(durationMs)}h0`);
      return html`<path class="${kind} dots" d=${[...new Set(dots)].join('')} />`;
    }),
    calls
      .filter(({ does }) => does === 'block')
      .map(({ atMs, durationMs }) => html`<circle class="ring" cx=${x(atMs)} cy=${y(durationMs)} r="6" />`),
  ],
};

const slots: Chart = {
  title: 'Tarjetas’s slots',
  legend: { work: 'working', failed: 'working for a caller who has left', limit: 'all slots' },
  format: String,
  top: ({ samples }) =>
    highest(samples.map(({ slots }) => Math.max(slots.size, slots.working + slots.abandoned))),
  draw({ samples }, { x, y }) {
    const at = ({ atMs }: Sample): number => x(atMs);
    const working = ({ slots }: Sample): number => y(slots.working);
    const busy = ({ slots }: Sample): number => y(slots.working + slots.abandoned);
    return html`
      <path class="work" d=${area(at, y(0), working)(samples)} />
      <path class="failed" d=${area(at, working, busy)(samples)} />
      <path class="limit" d=${line(at, ({ slots }) => y(slots.size))(samples)} />
    `;
  },
};

export const CHARTS: readonly Chart[] = [
  barChart('Calls made each second, by how they ended', OUTCOMES, ({ calls }) =>
    calls.map((call) => ({ atMs: call.atMs, kind: outcomeOf(call), count: 1 })),
  ),
  latency,
  slots,
  barChart('Calls reaching Antifraude each second', { work: 'calls' }, ({ samples }) =>
    samples.map(({ atMs, antifraudeCalls }) => ({ atMs, kind: 'work', count: antifraudeCalls })),
  ),
];

/** The end of the last whole second in which anything happened. */
export function endMsOf({ calls, samples, changes }: ArmResult): number {
  const lastMs = highest([...calls, ...samples, ...changes].map(({ atMs }) => atMs));
  return (Math.floor(lastMs / 1_000) + 1) * 1_000;
}

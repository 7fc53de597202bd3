// Charts are drawn here, as SVG, so that the report needs no script and prints as it looks.
import { scaleLinear } from 'd3-scale';
import { html } from 'htm/preact';
import type { ComponentChild } from 'preact';
import type { Window } from './fault-windows.ts';

export interface Scales {
  readonly x: (atMs: number) => number;
  readonly y: (value: number) => number;
}

export interface Frame {
  readonly label: string;
  readonly endMs: number;
  readonly top: number;
  readonly format: (value: number) => string;
  readonly windows: readonly Window[];
  readonly changesAtMs: readonly number[];
}

const [WIDTH, HEIGHT] = [440, 150];
const [LEFT, RIGHT, TOP, BOTTOM] = [54, WIDTH - 12, 8, HEIGHT - 20];

/** Axes and the fault window, with the marks that `draw` makes on top. */
export function plot(frame: Frame, draw: (scales: Scales) => ComponentChild): ComponentChild {
  const across = scaleLinear([0, frame.endMs / 1_000], [LEFT, RIGHT]);
  const up = scaleLinear([0, Math.max(frame.top, 1)], [BOTTOM, TOP]).nice(4);
  const tenths = (value: number): number => Math.round(value * 10) / 10;
  const x = (atMs: number): number => tenths(across(atMs / 1_000));
  const y = (value: number): number => tenths(up(value));

  const windows = frame.windows.map(
    ({ fromMs, untilMs }) =>
      html`<path class="window" d="M${x(fromMs)} ${TOP}H${x(untilMs)}V${BOTTOM}H${x(fromMs)}z" />`,
  );
  // Bars can hide all of the shading, so the window also has a rule above the chart.
  const rules = frame.windows.map(
    ({ fromMs, untilMs }) => html`<path class="rule" d="M${x(fromMs)} ${TOP - 4}H${x(untilMs)}" />`,
  );
  const changes = frame.changesAtMs.map(
    (atMs) => html`<path class="change" d="M${x(atMs)} ${TOP}V${BOTTOM}" />`,
  );
  const levels = up
    .ticks(4)
    .filter(Number.isInteger)
    .map(
      (value) => html`
        <path class="grid" d="M${LEFT} ${y(value)}H${RIGHT}" />
        <text x=${LEFT - 6} y=${y(value) + 4} text-anchor="end">${frame.format(value)}</text>
      `,
    );
  const instants = across
    .ticks(6)
    .map(
      (second) => html`<text x=${x(second * 1_000)} y=${HEIGHT - 4} text-anchor="middle">${second} s</text>`,
    );

  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label=${frame.label}>
    ${[windows, rules, levels, instants, draw({ x, y }), changes]}
  </svg>`;
}

import uPlot from 'uplot';
import type { Mark } from '../../src/console/messages.ts';

export interface PlotView {
  readonly data: uPlot.AlignedData;
  readonly fromMs: number;
  readonly toMs: number;
  readonly top: number;
  readonly marks: readonly (Mark & { readonly letter: string })[];
}

/** The first series is filled and the second is dashed, so that colour is not what tells them apart. */
function seriesOf(colour: string, index: number): uPlot.Series {
  const look = index === 0 ? { fill: `${colour}2e` } : { dash: [5, 4] };
  return { stroke: colour, width: 2, points: { show: false }, ...look };
}

const remPx = (): number => parseFloat(getComputedStyle(document.documentElement).fontSize);

function drawMarks(plot: uPlot, { marks }: PlotView): void {
  const { ctx: pen, bbox } = plot;
  const size = 0.68 * remPx() * uPlot.pxRatio;
  pen.save();
  pen.font = `bold ${size}px sans-serif`;
  pen.textAlign = 'center';
  pen.textBaseline = 'top';
  pen.fillStyle = '#111c33';
  let freeFromX = 0;
  for (const { atMs, letter } of marks) {
    const x = Math.min(plot.valToPos(atMs, 'x', true), bbox.left + bbox.width);
    // A few lessons make dozens of changes, whose lines would hide the curves.
    pen.globalAlpha = letter ? 1 : 0.12;
    pen.fillRect(x, bbox.top, uPlot.pxRatio, bbox.height);
    if (x >= freeFromX) pen.fillText(letter, x, 0);
    if (letter) freeFromX = x + size * 0.7;
  }
  pen.restore();
}

/** A small chart that fills its element. */
export class Plot {
  readonly #plot: uPlot;
  readonly #resizing: ResizeObserver;
  #view: PlotView = { data: [[]], fromMs: 0, toMs: 1, top: 1, marks: [] };

  constructor(element: HTMLElement, colours: readonly string[]) {
    const options: uPlot.Options = {
      width: element.clientWidth,
      height: element.clientHeight,
      padding: [remPx, 5, 2, 0],
      legend: { show: false },
      cursor: { show: false },
      axes: [{ show: false }, { show: false }],
      scales: {
        x: { time: false, range: () => [this.#view.fromMs, this.#view.toMs] },
        y: { range: () => [0, this.#view.top] },
      },
      series: [{}, ...colours.map(seriesOf)],
      hooks: { draw: [(plot) => drawMarks(plot, this.#view)] },
    };
    this.#plot = new uPlot(options, [[], ...colours.map(() => [])], element);
    this.#resizing = new ResizeObserver(() =>
      this.#plot.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    this.#resizing.observe(element);
  }

  show(view: PlotView): void {
    this.#view = view;
    this.#plot.setData(view.data);
  }

  close(): void {
    this.#resizing.disconnect();
    this.#plot.destroy();
  }
}

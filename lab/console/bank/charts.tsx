import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Mark, Point } from '../../src/console/messages.ts';
import { fullNameOf, nameOf, valueInWords } from '../controls/keys.ts';
import { useLab, useWords } from '../lab.ts';
import type { Phrase, Words } from '../words.ts';
import { Plot, type PlotView } from './plot.ts';

const COLOURS = { green: '#0b7a43', grey: '#55617a', blue: '#1d56c9', red: '#c2261a' };

/** Changes this close together share a letter, so that one press has the same letter at both twins. */
const SAME_MOMENT_MS = 500;
const LEAST_SHOWN_MS = 30_000;
/** Older changes keep their line and lose their letter, so that the legend stays short. */
const MAX_LETTERS = 4;

interface Spec {
  readonly title: Phrase;
  readonly unit: 'figure' | 'time' | 'euros';
  /** The scale never ends below this, so that noise does not look like news. */
  readonly leastTop: number;
  readonly series: readonly (readonly [keyof Point, keyof typeof COLOURS])[];
  readonly dashed?: Phrase;
}

const SPECS: readonly Spec[] = [
  {
    title: ['Goodput /s', 'Aprobados /s'],
    unit: 'figure',
    leastTop: 10,
    series: [
      ['approved', 'green'],
      ['offered', 'grey'],
    ],
    dashed: ['offered', 'recibidos'],
  },
  {
    title: ['Latency', 'Latencia'],
    unit: 'time',
    leastTop: 200,
    series: [
      ['p50Ms', 'blue'],
      ['p99Ms', 'grey'],
    ],
    dashed: ['p99', 'p99'],
  },
  {
    title: ['Slots in use', 'Plazas en uso'],
    unit: 'figure',
    leastTop: 28,
    series: [
      ['busy', 'blue'],
      ['abandoned', 'red'],
    ],
    dashed: ['caller left', 'sin cliente'],
  },
  {
    title: ['Calls/payment', 'Llamadas/pago'],
    unit: 'figure',
    leastTop: 2,
    series: [['callsPerPayment', 'blue']],
  },
  { title: ['Orphaned', 'Huérfano'], unit: 'euros', leastTop: 100_00, series: [['orphanedCents', 'red']] },
];

function roundedUp(value: number): number {
  const step = 10 ** Math.floor(Math.log10(value)) / 2;
  return Math.ceil(value / step) * step;
}

function Chart({
  spec,
  points,
  ...view
}: Omit<PlotView, 'data'> & { spec: Spec; points: readonly Point[] }): VNode {
  const words = useWords();
  const element = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot | undefined>(undefined);
  useEffect(() => {
    if (element.current)
      plot.current = new Plot(
        element.current,
        spec.series.map(([, colour]) => COLOURS[colour]),
      );
    return () => plot.current?.close();
  }, [spec]);
  const columns = spec.series.map(([field]) => points.map((point) => point[field]));
  useEffect(() => plot.current?.show({ ...view, data: [points.map(({ atMs }) => atMs), ...columns] }));

  const latest = columns[0]?.at(-1) ?? null;
  return (
    <figure>
      <figcaption>
        {words.t(...spec.title)} <b>{latest === null ? '–' : words[spec.unit](latest)}</b>
      </figcaption>
      <div class="plot" ref={element} aria-hidden="true" />
      <small>
        <span>0–{words[spec.unit](view.top)}</span>
        {spec.dashed && <span>╌ {words.t(...spec.dashed)}</span>}
      </small>
    </figure>
  );
}

function markInWords({ changes }: Mark, words: Words): string {
  const preset = changes.filter(([key]) => key === 'preset');
  const said = (preset.length > 0 ? preset : changes).map(([key, value]) => {
    const name = key.split('.').length > 2 ? fullNameOf(key, words) : nameOf(key, words);
    return key === 'reset' ? name : `${name} ${valueInWords(key, value, words)}`;
  });
  return said.slice(0, 3).join(', ') + (said.length > 3 ? '…' : '');
}

/** A reset or a preset undoes what came before it in the same moment. */
function momentInWords(marks: readonly Mark[], words: Words): string {
  const fresh = marks.findLastIndex(({ changes }) =>
    changes.some(([key]) => key === 'reset' || key === 'preset'),
  );
  return marks
    .slice(Math.max(0, fresh))
    .map((mark) => markInWords(mark, words))
    .join(', ');
}

/** Twins share their scales, so that their charts can be compared by eye. Each change is a lettered line. */
export function Charts({ index, marks }: { index: number; marks: readonly Mark[] }): VNode {
  const words = useWords();
  const lab = useLab();
  const history = lab.history.value;
  const points = history[index] ?? [];
  const toMs = points.at(-1)?.atMs ?? 0;
  const fromMs = Math.min(toMs - LEAST_SHOWN_MS, points[0]?.atMs ?? toMs);
  const moments = (lab.setup.value?.banks ?? [])
    .flatMap((bank) => bank.marks.map(({ atMs }) => atMs))
    .filter((atMs) => atMs >= fromMs)
    .sort((a, b) => a - b)
    .filter((atMs, nth, all) => atMs - (all[nth - 1] ?? 0) > SAME_MOMENT_MS);
  const letterAt = (atMs: number): string => {
    const nth = moments.findLastIndex((moment) => moment <= atMs);
    return nth < moments.length - MAX_LETTERS ? '' : String.fromCharCode(65 + (nth % 26));
  };
  const lettered = marks
    .filter(({ atMs }) => atMs >= fromMs)
    .map((mark) => ({ ...mark, letter: letterAt(mark.atMs) }));
  const topOf = ({ series, leastTop }: Spec): number => {
    const peak = Math.max(...history.flat().flatMap((point) => series.map(([field]) => point[field] ?? 0)));
    return peak > leastTop ? roundedUp(peak) : leastTop;
  };
  return (
    <div class="charts">
      {SPECS.map((spec) => (
        <Chart
          key={spec.title[0]}
          spec={spec}
          points={points}
          fromMs={fromMs}
          toMs={toMs}
          top={topOf(spec)}
          marks={lettered}
        />
      ))}
      <p class="marks">
        <span>
          {words.t('Last', 'Últimos')} {words.time(Math.round((toMs - fromMs) / 1_000) * 1_000)}
        </span>
        {[...new Set(lettered.map(({ letter }) => letter))].filter(Boolean).map((letter) => {
          const text = momentInWords(
            lettered.filter((mark) => mark.letter === letter),
            words,
          );
          return (
            <span key={letter} title={text}>
              <b>{letter}</b> {text}
            </span>
          );
        })}
      </p>
    </div>
  );
}

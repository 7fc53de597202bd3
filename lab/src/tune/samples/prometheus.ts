import { UsageError } from '../../usage-error.ts';
import { linesOf } from './lines.ts';
import {
  listed,
  MS_PER,
  quoted,
  settledUnit,
  unitEnding,
  type Samples,
  type SampleSource,
} from './source.ts';

export const BUCKET = /^\s*([\w:]+)_bucket\s*\{(.*)\}\s+(\S+)/;
const LABEL = /(\w+)\s*=\s*"((?:[^"\\]|\\.)*)"/g;
const MAX_BUCKETS = 199;

/** For each histogram, the calls within each upper bound. Series that differ in other labels are added up. */
async function histogramsIn({ file, where }: SampleSource): Promise<Map<string, Map<number, number>>> {
  const histograms = new Map<string, Map<number, number>>();
  let line = 0;
  for await (const lines of linesOf(file)) {
    for (const text of lines) {
      line++;
      // What follows " # {" is an exemplar, with labels and a value of its own.
      const [, name, inside = '', value] = BUCKET.exec(text.replace(/ # \{.*/, '')) ?? [];
      if (!name) continue;
      const buckets = histograms.get(name) ?? new Map<number, number>();
      histograms.set(name, buckets);
      const labels = new Map([...inside.matchAll(LABEL)].map(([, label, said]) => [label, said]));
      if (Object.entries(where).some(([label, wanted]) => labels.get(label) !== wanted)) continue;
      const bound = Number(labels.get('le')?.replace('Inf', 'Infinity'));
      if (Number.isNaN(bound) || !(Number(value) >= 0))
        throw new UsageError(`${file}:${line}: A bucket needs a number as its le, and a count`);
      buckets.set(bound, (buckets.get(bound) ?? 0) + Number(value));
    }
  }
  return histograms;
}

/** A histogram as `/metrics` serves it. Within a bucket the calls are spread evenly, as in `histogram_quantile`. */
export async function readPrometheus(source: SampleSource): Promise<Samples> {
  const { file } = source;
  const histograms = await histogramsIn(source);
  const name =
    source.metric?.replace(/_bucket$/, '') ?? (histograms.size === 1 ? [...histograms.keys()][0] : '');
  const buckets = histograms.get(name ?? '');
  if (histograms.size === 0)
    throw new UsageError(`${file}: There is no histogram: no metric ends in _bucket`);
  if (!name || !buckets)
    throw new UsageError(`${file}: Set latency.metric to one of: ${listed(histograms.keys())}`);

  const what = quoted(name);
  const msPerUnit = MS_PER[settledUnit(source, what, unitEnding(name))];
  const rows = [...buckets].sort(([a], [b]) => a - b);
  const count = buckets.get(Infinity) ?? 0;
  if (rows.length > 0 && !buckets.has(Infinity)) throw new UsageError(`${file}: ${what} has no +Inf bucket`);
  if (rows.some(([, within], row) => within < (rows[row - 1]?.[1] ?? 0)))
    throw new UsageError(
      `${file}: The counts of ${what} fall. Choose series with the same buckets in latency.where`,
    );

  const [lastBound = 0, withinLast = 0] = rows.at(-2) ?? [];
  if (withinLast < 0.99 * count)
    throw new UsageError(
      `${file}: Over 1% of ${what} is beyond its last bucket, le=${lastBound}, so its p99 is unknown`,
    );

  // Only the bounds next to a bucket that has calls in it say anything.
  const telling = rows
    .slice(0, -1)
    .filter(([, within], row) => within !== (rows[row - 1]?.[1] ?? 0) || within !== rows[row + 1]?.[1])
    .map(([bound, within]): [number, number] => [within / count, bound * msPerUnit]);
  if (telling.length >= MAX_BUCKETS - 1)
    throw new UsageError(`${file}: ${what} has over ${MAX_BUCKETS - 2} buckets in use`);
  // Nothing says how long the calls beyond the last bucket took, so they are never answered.
  const beyond: [number, number][] = withinLast < count ? [[withinLast / count, Infinity]] : [];
  return { what, count: Math.round(count), quantiles: [[0, 0], ...telling, ...beyond] };
}

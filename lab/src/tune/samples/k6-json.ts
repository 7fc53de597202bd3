import { UsageError } from '../../usage-error.ts';
import { Durations } from './durations.ts';
import { linesOf } from './lines.ts';
import { quoted, unitEnding, type Samples, type SampleSource, type Unit } from './source.ts';

export const K6_METRIC = 'http_req_duration';

/** k6's own timings are milliseconds. A script's metric may be anything. */
export const unitOfK6Metric = (metric: string): Unit | undefined =>
  /^(http_req_(?!failed)\w+|(grpc_req|iteration|group|ws_session)_duration)$/.test(metric)
    ? 'ms'
    : unitEnding(metric);

interface Entry {
  readonly type?: string;
  readonly metric?: string;
  readonly data?: { value?: unknown; contains?: string; tags?: Record<string, string> | null };
}

/** What `k6 run --out json=FILE` writes: a line that declares each metric, and then a line for each sample. */
export async function readK6Json(source: SampleSource): Promise<Samples> {
  const { file, metric = K6_METRIC } = source;
  const wanted = Object.entries(source.where);
  const durations = new Durations(source, quoted(metric), unitOfK6Metric(metric));
  let declared: Unit | undefined;
  let line = 0;

  function take(text: string): void {
    const { type, metric: name, data = {} } = JSON.parse(text) as Entry;
    if (name !== metric) return;
    if (type === 'Metric' && data.contains === 'time' && !source.unit) declared = 'ms';
    if (type !== 'Point' || wanted.some(([tag, value]) => data.tags?.[tag] !== value)) return;
    if (typeof data.value !== 'number' || data.value < 0)
      throw new UsageError(`${file}:${line}: The value of ${quoted(metric)} is not a duration`);
    durations.add(data.value, declared);
  }

  for await (const lines of linesOf(file)) {
    for (const text of lines) {
      line++;
      try {
        if (text.includes(metric)) take(text);
      } catch (error) {
        throw error instanceof SyntaxError
          ? new UsageError(`${file}:${line}: This line is not whole JSON`)
          : error;
      }
    }
  }
  return durations.summary();
}

import { UsageError } from '../../usage-error.ts';
import { readCsv } from './csv.ts';
import { readK6Json } from './k6-json.ts';
import { linesOf } from './lines.ts';
import { BUCKET, readPrometheus } from './prometheus.ts';
import type { Samples, SampleSource } from './source.ts';

/** With fewer, the 99th percentile is only the slowest sample. */
const MIN_SAMPLES = 100;
const HEAD_LINES = 50;
/** The longest that a fault can take, and so the same as never. */
const MAX_MS = 60_000;

async function headOf(file: string): Promise<string[]> {
  const head: string[] = [];
  for await (const lines of linesOf(file)) if (head.push(...lines.slice(0, HEAD_LINES)) >= HEAD_LINES) break;
  return head;
}

async function inItsFormat(source: SampleSource, head: readonly string[]): Promise<Samples> {
  const first = head.find((line) => line.trim())?.trim() ?? '';
  if (!first) throw new UsageError(`${source.file}: The file is empty`);
  if (/^\{.*"type"\s*:\s*"(Metric|Point)"/.test(first)) return readK6Json(source);
  if (/^[{[]\s*([{"\d]|$)/.test(first))
    throw new UsageError(
      `${source.file}: This JSON is not k6's samples. Write those with k6 run --out json=FILE`,
    );
  const isScrape = head.some((line) => /^\s*# ?(HELP|TYPE) /.test(line) || BUCKET.test(line));
  return isScrape ? readPrometheus(source) : readCsv(source, head);
}

function replayable({ file, where }: SampleSource, samples: Samples): Samples {
  const { what, count } = samples;
  if (count < MIN_SAMPLES) {
    const matching = Object.keys(where).length > 0 ? ' that match latency.where' : '';
    throw new UsageError(
      `${file}: There are ${count} samples of ${what}${matching}, and a p99 needs ${MIN_SAMPLES}`,
    );
  }
  if (samples.quantiles.some(([share, ms]) => share <= 0.5 && ms > MAX_MS))
    throw new UsageError(
      `${file}: Half of ${what} is over a minute. Is that the right column, and the right unit?`,
    );
  const quantiles = samples.quantiles.map(([share, ms]): [number, number] => [
    Number(share.toFixed(6)),
    Number(Math.min(ms, MAX_MS).toPrecision(4)),
  ]);
  return { ...samples, quantiles };
}

/** Streams a file of latencies, and boils it down to a table of quantiles that a fault can replay. */
export async function readSamples(source: SampleSource): Promise<Samples> {
  let head: string[] = [];
  try {
    head = await headOf(source.file);
    return replayable(source, await inItsFormat(source, head));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!(error instanceof UsageError))
      throw new UsageError(
        `Cannot read ${source.file}: ${code === 'ENOENT' ? 'there is no such file' : message}`,
      );
    // Such letters do no harm in other columns, but no name or value that has one can be matched.
    if (!head.some((line) => line.includes('\uFFFD'))) throw error;
    throw new UsageError(`${message}\nSome letters in the file are not UTF-8. Save it as CSV UTF-8`);
  }
}

import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { UsageError } from '../../usage-error.ts';
import { Durations, looksLikeDuration } from './durations.ts';
import { K6_METRIC, unitOfK6Metric } from './k6-json.ts';
import { linesOf } from './lines.ts';
import { listed, quoted, unitEnding, type Samples, type SampleSource } from './source.ts';
import { Summaries } from './summaries.ts';

/** On a tie the earlier wins, so that in a file of one column `1,5` stays one value. */
const DELIMITERS = [';', '\t', ',', '|'];
const LENIENT = { relax_column_count: true, relax_quotes: true, record_delimiter: '\n' };

interface Header {
  readonly delimiter: string;
  readonly names: readonly string[];
  /** Counted from 1. It is 0 in a bare list of values. */
  readonly line: number;
}

const tidy = (name: string): string =>
  name
    .normalize()
    .trim()
    .replace(/[\s_]+/g, ' ')
    .toLowerCase();
const placeOf = (names: readonly string[], name: string): number => names.map(tidy).indexOf(tidy(name));

function cellsOf(line: string, delimiter: string): string[] {
  const [cells = []] = parseAll(line, { ...LENIENT, delimiter, skip_records_with_error: true });
  return cells.map((cell) => cell.trim());
}

/** The line that names the column, or else the last one above the first number. Titles may stand above it. */
function headerOf(head: readonly string[], column: string | undefined): Header {
  const rows = head.map((text, index): Header => {
    const splits = DELIMITERS.map((delimiter) => ({
      delimiter,
      names: cellsOf(text, delimiter),
      line: index + 1,
    }));
    const [widest] = splits.sort((a, b) => b.names.length - a.names.length);
    return widest ?? { delimiter: ';', names: [], line: 0 };
  });
  const named = rows.find(({ names }) => placeOf(names, column ?? 'metric_value') >= 0);
  const firstValue = rows.findIndex(({ names }) => names.some(looksLikeDuration));
  const above = rows.slice(0, firstValue < 0 ? 1 : firstValue).findLast(({ names }) => names.some(Boolean));
  return named ?? above ?? { delimiter: ';', names: [''], line: 0 };
}

function placeOrRefusal({ file }: SampleSource, { names }: Header, name: string): number {
  const place = placeOf(names, name);
  if (place < 0)
    throw new UsageError(`${file}: There is no column ${quoted(name)}. There are: ${listed(names)}`);
  if (placeOf(names.slice(place + 1), name) >= 0)
    throw new UsageError(`${file}: Two columns are called ${quoted(name)}. Rename one`);
  return place;
}

function filterOf(
  source: SampleSource,
  header: Header,
  name: string,
  value: string,
): (cells: string[]) => boolean {
  // k6 gives a script's own tags no columns. They share one, as `a=1&b=2`.
  const tags = placeOf(header.names, name) < 0 ? placeOf(header.names, 'extra_tags') : -1;
  if (tags >= 0)
    return (cells) => `&${cells[tags]?.trim().normalize() ?? ''}&`.includes(`&${name}=${value}&`);
  const place = placeOrRefusal(source, header, name);
  return (cells) => cells[place]?.trim().normalize() === value;
}

/** One column of a table. k6's CSV is a table too, in which one metric's rows are kept. */
export async function readCsv(source: SampleSource, head: readonly string[]): Promise<Samples> {
  const { file } = source;
  const header = headerOf(head, source.column);
  const { names, delimiter } = header;
  const isK6 = ['metric_name', 'metric_value'].every((name) => placeOf(names, name) >= 0);
  const metric = isK6 ? (source.metric ?? K6_METRIC) : undefined;
  if (source.metric && !isK6)
    throw new UsageError(`${file}: A table has no metrics. Set latency.column instead`);

  const filled = names.filter(Boolean);
  const column = isK6
    ? 'metric_value'
    : (source.column ?? (filled.length > 1 ? undefined : (filled[0] ?? '')));
  if (column === undefined) throw new UsageError(`${file}: Set latency.column to one of: ${listed(filled)}`);
  const place = placeOrRefusal(source, header, column);
  const filters = Object.entries({ ...source.where, ...(metric && { metric_name: metric }) }).map(
    ([name, value]) => filterOf(source, header, name, value.normalize()),
  );
  const name = names[place] ?? '';
  const durations = metric
    ? new Durations(
        { ...source, ...(delimiter === ',' && { decimal: 'point' }) },
        quoted(metric),
        unitOfK6Metric(metric),
      )
    : new Durations(source, name ? quoted(name) : 'the column', unitEnding(name));

  const isFirstColumnChosen = Object.keys(source.where).some((each) => placeOf(names, each) === 0);
  const summaries = new Summaries((cell, line) => durations.addText(cell, line));

  function take(cells: string[], line: number): void {
    const cell = cells[place]?.trim();
    if (!cell || cell === name || (cells.length === 1 && cell.startsWith('#'))) return;
    if (!filters.every((keeps) => keeps(cells))) return;
    if (!isFirstColumnChosen && summaries.claim(cells[0]?.trim() ?? '', cell, line)) return;
    if (cells.length > names.length && cells.slice(names.length).some((extra) => extra.trim()))
      throw new UsageError(`${file}:${line}: There are ${cells.length} values for ${names.length} columns`);
    durations.addText(cell, line);
  }

  /** Each row goes in behind its line number. Asking the parser for that would double the time. */
  async function* numberedRows(): AsyncGenerator<string> {
    let line = 0;
    for await (const rows of linesOf(file)) {
      let text = '';
      for (const row of rows) {
        // k6 writes a dozen other metrics for each request, which need not be parsed.
        if (++line > header.line && row && row.includes(metric ?? '')) text += `${line}${delimiter}${row}\n`;
      }
      yield text;
    }
  }

  const parser = parse({ ...LENIENT, delimiter });
  parser.on('data', ([line, ...cells]: string[]) => {
    try {
      take(cells, Number(line));
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  await pipeline(numberedRows, parser);
  return durations.summary();
}

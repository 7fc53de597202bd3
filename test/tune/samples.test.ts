import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { percentilesOf } from '../../lab/src/host/latency.ts';
import { Latency } from '../../lab/src/settings/schema.ts';
import { readSamples } from '../../lab/src/tune/samples/read-samples.ts';
import { UsageError } from '../../lab/src/usage-error.ts';
import { scratchFiles } from '../support/scratch-files.ts';

const save = scratchFiles();

/** 10.5, 21, … 2100, so the median is 1050 and the p99 2079. */
const MS = Array.from({ length: 200 }, (_, index) => (index + 1) * 10.5);
const table = (head, rowOf, end = '\n') => head + MS.map(rowOf).join(end) + end;
const read = (content, source = {}) =>
  readSamples({ where: {}, ...source, file: save(source.file ?? 'samples', content) });

const k6Json = table(
  '{"type":"Metric","data":{"name":"wait","type":"trend","contains":"time"},"metric":"wait"}\n',
  (value) =>
    [
      { metric: 'http_req_duration', type: 'Point', data: { value, tags: { name: 'screen' } } },
      { metric: 'http_req_duration', type: 'Point', data: { value: 1, tags: { name: 'login' } } },
      { metric: 'wait', type: 'Point', data: { value, tags: null } },
    ]
      .map((entry) => JSON.stringify(entry))
      .join('\n'),
);

// prettier-ignore
test.each([
  ['a plain table', table('id,latency_ms\n', (ms) => `7,${ms}`), { column: 'latency_ms' }],
  ['a bare list', table('', String), { unit: 'ms' }],
  ['seconds', table('Time (s)\n', (ms) => ms / 1_000), {}],
  ['microseconds', table('tookMicros\n', (ms) => ms * 1_000), {}],
  ['a unit in each cell', table('took\n', (ms) => (ms < 1_000 ? `${ms}ms` : `${ms / 1_000} s`)), {}],
  ['decimal commas in one column', table('ms\n', (ms) => String(ms).replace('.', ',')), {}],
  ['an English sheet', table('id,ms\n', (ms) => `7,"${ms.toLocaleString('en-GB')}"`), { column: 'ms' }],
  ['a Spanish sheet', table('\uFEFFInforme 2024;\r\n;\r\nTienda; Duración (ms)\r\n', (ms) => `"Sol; 3";${ms.toLocaleString('de')}`, '\r\n') + ';\r\nTotal;211.050\r\n', { column: 'duración (ms)' }],
  ['tabs and old Mac line ends', table('id\tms\r', (ms) => `7\t${ms}`, '\r'), { column: 'ms' }],
  ["a spreadsheet's Unicode text", Buffer.from(table('\uFEFFid\tDuración (µs)\r\n', (ms) => `7\t${ms * 1_000}`, '\r\n'), 'utf16le'), { column: 'Duración (µs)' }],
  ['accents in a Windows code page, in other columns', Buffer.from(table('población;ms\n', (ms) => `Málaga;${ms}`), 'latin1'), { column: 'ms' }],
  ['accents as macOS composes them', table('shop,ms\n', (ms) => `${'Málaga'.normalize('NFD')},${ms}`), { column: 'ms', where: { shop: 'Málaga' } }],
  ["a script's own tag in k6's CSV", table('metric_name,metric_value,extra_tags\n', (ms) => `http_req_duration,${ms},team=a b&call=screen\nhttp_req_duration,1,call=screening`), { where: { call: 'screen' } }],
  ['a service called media, above an average', table('service,ms\n', (ms) => `${ms > 1_000 ? 'media' : 'api'},${ms}`) + 'Average,1055.25\n', { column: 'ms' }],
  ['a phase called total', table('phase,ms\n', (ms) => `dns,1\ntotal,${ms}`), { column: 'ms', where: { phase: 'total' } }],
  ['some rows of a table', table('call,ms\n', (ms) => `screen,${ms}\nlogin,1`), { column: 'ms', where: { call: 'screen' } }],
  ["k6's CSV", table('metric_name,timestamp,metric_value,name\n', (ms) => `http_reqs,1,1.000000,a\nhttp_req_duration,1,${ms.toFixed(6)},a`), {}],
  ["k6's JSON", k6Json, { where: { name: 'screen' } }],
  ["a script's own timing, gzipped", gzipSync(k6Json), { file: 'k6.json.gz', metric: 'wait' }],
])('%s gives the same latencies', async (_, content, source) => {
  const { count, quantiles } = await read(content, source);
  expect({ count, ...percentilesOf(Latency.parse(quantiles)) }).toEqual({ count: 200, p50: 1050, p90: 1890, p99: 2079 });
});

const histogram = (name, counts, labels = '') =>
  Object.entries(counts)
    .map(([le, count]) => `${name}_bucket{${labels}le="${le}"} ${count}\n`)
    .join('');

test('a histogram is added up over its series, and what is beyond its last bucket is never answered', async () => {
  const scrape =
    '# TYPE call_seconds histogram\n' +
    histogram('call_seconds', { 0.1: 0, 0.2: 400, 1: 495, '+Inf': 500 }, 'pod="a",peer="x",') +
    histogram(
      'call_seconds',
      { 0.1: 0, 0.2: 400, 1: '500 # {trace="t"} 0.7', '+Inf': 500 },
      'pod="b}",peer="x",',
    ) +
    histogram('call_seconds', { 0.1: 9e3, 0.2: 9e3, 1: 9e3, '+Inf': 9e3 }, 'peer="y",');
  expect(await read(scrape, { where: { peer: 'x' } })).toMatchObject({
    count: 1_000,
    quantiles: [
      [0, 0],
      [0, 100],
      [0.8, 200],
      [0.995, 1_000],
      [0.995, 60_000],
    ],
  });
});

test('the table keeps a tail of one call in a thousand', async () => {
  const rows = Array.from({ length: 100_000 }, (_, index) => (index % 1_000 === 0 ? 9_000 : 50));
  const { quantiles } = await read(`ms\r\n${rows.join('\r\n')}`);
  expect(Object.fromEntries(quantiles)).toMatchObject({ 0.999: 50, 0.9995: 9_000 });
});

// prettier-ignore
test.each([
  [table('latency\n', String), {}, 'Set latency.unit to ns, us, ms or s'],
  [table('Duration(s)\n', String), {}, 'Set latency.unit'],
  [table('latency_ms\n', String), { unit: 's' }, 'is in ms, but latency.unit says s'],
  [table('id,ms\n', (ms) => `7,${ms}`), {}, 'Set latency.column to one of: "id", "ms"'],
  [table('id,ms\n', (ms) => `7,${ms}`), { column: 'took' }, 'There is no column "took"'],
  [table('ms,ms\n', (ms) => `7,${ms}`), { column: 'ms' }, 'Two columns'],
  [table('id,ms\n', () => '7,10,5'), { column: 'ms' }, ':2: There are 3 values for 2 columns'],
  [table('ms\n', () => '150') + '1.234\n', {}, ':202: "1.234" may be thousands or a decimal'],
  [table('ms\n', String) + '1,5\n', {}, ':202: "1,5" has another decimal mark'],
  [table('ms\n', String) + 'timeout\n', {}, ':202: "timeout" in "ms" is not a duration'],
  [table('note,ms\n\n', (ms) => `"two\nlines",${ms}`) + 'x,late\n', { column: 'ms' }, ':403: "late"'],
  [table('metric_name,metric_value\n', (ms) => `vus,1\nhttp_req_duration,${ms}`) + 'http_req_duration,x\n', {}, ':402: "x"'],
  [table('ms\n', String) + '-4\n', {}, '"-4" in "ms" is not a duration'],
  [table('seconds\n', String), {}, 'Half of "seconds" is over a minute'],
  ['ms\n1\n2\n', {}, 'There are 2 samples of "ms", and a p99 needs 100'],
  ['', {}, 'The file is empty'],
  ['PK\x03\x04\x14\0\x06\0', { file: 'book.xlsx' }, 'it is not UTF-8 text'],
  [Buffer.from(table('took (µs)\n', String), 'latin1'), {}, 'Set latency.unit'],
  [Buffer.from(table('id;Duración\n', (ms) => `7;${ms}`), 'latin1'), { column: 'Duración' }, 'Save it as CSV UTF-8'],
  [Buffer.from(table('shop;ms\n', (ms) => `Málaga;${ms}`), 'latin1'), { column: 'ms', where: { shop: 'Málaga' } }, 'Save it as CSV UTF-8'],
  [k6Json, { where: { name: 'pay' } }, '0 samples of "http_req_duration" that match latency.where'],
  [`${k6Json}{"metric":"http_req_duration","ty`, {}, ':602: This line is not whole JSON'],
  ['{\n "metrics": {}\n}', {}, 'k6 run --out json=FILE'],
  ['not gzip', { file: 'a.gz' }, 'Cannot read'],
  [histogram('took', { 1: 500, '+Inf': 500 }), {}, 'Set latency.unit'],
  [histogram('a_seconds', { 1: 900, '+Inf': 1_000 }), {}, 'its p99 is unknown'],
  [histogram('a_seconds', { 1: 900 }), {}, 'no +Inf bucket'],
  [histogram('a_seconds', { '+Inf': 1 }) + histogram('b_seconds', { '+Inf': 1 }), {}, 'one of: "a_seconds", "b_seconds"'],
].map(([content, source, says]) => [says, content, source]))('it says: %s', async (says, content, source) => {
  const error = await read(content, source).catch((thrown) => thrown);
  expect(error.message).toContain(says);
  expect(error).toBeInstanceOf(UsageError);
});

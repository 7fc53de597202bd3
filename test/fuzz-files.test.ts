import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { checkFile } from '../lab/src/check/check-file.ts';
import { findLesson } from '../lab/src/lessons/catalogue.ts';
import { readProbeFile } from '../lab/src/probe/file.ts';
import { readSettingsFile } from '../lab/src/settings/file.ts';
import { PRESETS } from '../lab/src/settings/presets.ts';
import { readRequest } from '../lab/src/tune/request.ts';
import { readSamples } from '../lab/src/tune/samples/read-samples.ts';
import { SampleSource } from '../lab/src/tune/samples/source.ts';
import { UsageError } from '../lab/src/usage-error.ts';
import { root } from './support/processes.ts';
import { scratchFiles } from './support/scratch-files.ts';
import { spoiled } from './support/spoiled.ts';

const save = scratchFiles();
const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) };
const example = (file) => readFileSync(join(root, file));

const SYNTAX = [...'\n\r\t\0 ,;:"\'{}[]&*!|>#%-.e09\\'].map((character) => character.charCodeAt(0));

/** A few bytes changed, and sometimes the end cut off. */
function damaged(bytes) {
  const edit = fc.tuple(fc.nat(bytes.length - 1), fc.oneof(fc.constantFrom(...SYNTAX), fc.nat(255)));
  const length = fc.option(fc.nat(bytes.length), { nil: undefined, freq: 2 });
  return fc.tuple(fc.array(edit, { maxLength: 3 }), length).map(([edits, end]) => {
    const copy = Buffer.from(bytes);
    for (const [index, code] of edits) copy[index] = code;
    return copy.subarray(0, end);
  });
}

/** Anything but a `UsageError` would reach the user as a stack trace. */
async function expectReadOrRefused(read, name, whole, contents) {
  await read(save(name, whole));
  const survives = fc.asyncProperty(contents, (content) =>
    read(save(name, content)).then(
      () => undefined,
      (error) => expect(error instanceof UsageError ? 'refused' : error).toBe('refused'),
    ),
  );
  await fc.assert(survives, RUNS);
}

const SETTINGS = Buffer.from(JSON.stringify(PRESETS.safe, undefined, 1));

test.each([
  ['settings', readSettingsFile, SETTINGS],
  ['settings to check', checkFile, SETTINGS],
  ['a lesson', findLesson, example('lessons/cascade.yaml')],
  ['a lesson to check', checkFile, example('lessons/retry-storm.yaml')],
  ['a probe', readProbeFile, example('examples/probe/bank.yaml')],
  ['a tuning request', readRequest, example('examples/tune/percentiles.yaml')],
])('a damaged file of %s is read or refused', (_, read, bytes) => {
  const documents = spoiled(parse(String(bytes))).map((document) => JSON.stringify(document));
  return expectReadOrRefused(read, 'damaged.yaml', bytes, fc.oneof(documents, damaged(bytes)));
});

const K6 = Array.from({ length: 200 }, (_, index) =>
  JSON.stringify({ metric: 'http_req_duration', type: 'Point', data: { value: index + 1, tags: {} } }),
).join('\n');
const sourceIn = (file) => SampleSource.parse(parse(String(example(`examples/tune/${file}`))).latency);

test.each([
  ['CSV', example('examples/tune/latencies.csv'), sourceIn('from-csv.yaml')],
  ['Prometheus', example('examples/tune/metrics.prom'), sourceIn('from-prometheus.yaml')],
  ['k6', Buffer.from(K6), { where: {}, file: 'k6.json' }],
  ['gzipped k6', gzipSync(K6), { where: {}, file: 'k6.json.gz' }],
])('damaged %s samples are read or refused', (_, bytes, source) =>
  expectReadOrRefused((file) => readSamples({ ...source, file }), source.file, bytes, damaged(bytes)),
);

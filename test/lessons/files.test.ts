import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { findLesson } from '../../lab/src/lessons/catalogue.ts';
import { UsageError } from '../../lab/src/usage-error.ts';

const folder = await mkdtemp(join(tmpdir(), 'bcps-lesson-'));
const file = join(folder, 'mine.yaml');
afterAll(() => rm(folder, { recursive: true }));

const LESSON = `id: mine
title: Mine
question: Does it hold?
settings:
  screening: { timeout: 1.5s }
traffic:
  - { who: shops, rate: 5, until: 2s }
timeline:
  - { at: 1s, set: { faults: { antifraude: { errorRate: 20% } } } }
arms:
  - name: one
    role: broken
    expect:
      shops.approved: { min: 1, max: 9 }
  - name: two
    role: fixed
    settings: { deadline: true }
    expect:
      audit.findings: 0
`;

async function load(text) {
  await writeFile(file, text);
  return findLesson(file);
}

test.each([
  ['title: Mine', 'title:', '2: title: Missing'],
  ['title: Mine', 'title: Mine\ntitel: Mine', '3: titel: Unknown key'],
  ['timeout: 1.5s', 'timeout: soon', '5: settings.screening.timeout: Expected a duration'],
  ['timeout: 1.5s', 'timeout: "1,500"', '5: settings.screening.timeout: "1,500" is ambiguous'],
  ['rate: 5', 'rate: 5, at: 1s', '7: traffic.0: Give either `at`'],
  ['who: shops', 'who: audit', '7: traffic.0.who: The name audit is taken'],
  ['rate: 5, until: 2s', 'rate: 1000, until: 21s', '6: traffic: A lesson may make at most 20000 calls'],
  ['errorRate: 20%', 'errorRate: 20', '9: timeline.0.set.faults.antifraude.errorRate: Must be from 0 to 1'],
  ['set: {', 'set: { reversals: false,', '9: timeline.0.set.reversals: Cannot change during a run'],
  ['at: 1s', 'at: 1m', '9: timeline.0.at: Must be within 30 s of the last call'],
  [
    'shops.approved',
    'shops.aproved',
    '14: arms.0.expect.shops.aproved: Unknown measure; there are shops.sent',
  ],
  ['min: 1,', 'min: 10,', '14: arms.0.expect.shops.approved: Give a `min`'],
  ['name: two', 'name: one', '15: arms.1.name: The name one is taken'],
  ['deadline: true', 'dedline: true', '17: arms.1.settings.dedline: Unknown key'],
  ['    role: fixed', '    role: fixed\n    role: cost', '17: Map keys must be unique'],
])('%j written as %j is reported by line and key', async (right, wrong, message) => {
  const loading = load(LESSON.replace(right, wrong));
  await expect(loading).rejects.toThrow(UsageError);
  await expect(loading).rejects.toThrow(`${file}:${message}`);
});

test('a file saved on Windows is the same lesson', async () => {
  const clean = await load(LESSON);
  expect(await load(`\uFEFF\r\n${LESSON.replaceAll('\n', '\r\n')}`)).toEqual(clean);
});

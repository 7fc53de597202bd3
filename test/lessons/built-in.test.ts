import { readdir, readFile } from 'node:fs/promises';
import { describe, expect, test } from '@jest/globals';
import { builtInLesson, LESSON_IDS } from '../../lab/src/lessons/catalogue.ts';
import { settingsOf } from '../../lab/src/lessons/interpret.ts';
import { measureNamesOf } from '../../lab/src/lessons/measures.ts';
import { countOf } from '../../lab/src/lessons/plan.ts';
import { projectFile } from '../../lab/src/paths.ts';

const read = (path) => readFile(projectFile(path), 'utf8');
const armOf = (lesson, role) => lesson.arms.find((arm) => arm.role === role);

test('the catalogue lists every file in lessons/', async () => {
  const files = await readdir(projectFile('lessons'));
  expect(files.toSorted()).toEqual(LESSON_IDS.map((id) => `${id}.yaml`).toSorted());
});

describe.each(LESSON_IDS)('%s', (id) => {
  test('has one fixed arm, which without its settings is the broken arm', async () => {
    const lesson = await builtInLesson(id);
    const [broken, fixed] = [armOf(lesson, 'broken'), armOf(lesson, 'fixed')];

    expect(lesson.id).toBe(id);
    expect(lesson.arms.filter(({ role }) => role === 'fixed')).toHaveLength(1);
    expect(settingsOf(lesson, fixed)).not.toEqual(settingsOf(lesson, broken));
    expect(settingsOf(lesson, { ...fixed, settings: {} })).toEqual(settingsOf(lesson, broken));
  });

  test('meets the same faults in both, and leaves the books clean once fixed', async () => {
    const lesson = await builtInLesson(id);
    const [broken, fixed] = [armOf(lesson, 'broken'), armOf(lesson, 'fixed')];

    expect([broken.healthy, fixed.healthy]).toEqual([false, false]);
    expect(settingsOf(lesson, fixed).faults).toEqual(settingsOf(lesson, broken).faults);
    expect(fixed.expect['audit.findings']).toEqual({ min: 0, max: 0 });
  });

  test('says why and at what cost, and is complete in Spanish', async () => {
    const { es, show, arms, ...english } = await builtInLesson(id);

    for (const key of ['title', 'question', 'why', 'cost']) {
      expect([english[key], es[key]]).toEqual([expect.any(String), expect.any(String)]);
      expect(es[key]).not.toBe(english[key]);
    }
    const labels = [...Object.values(show), ...arms.map(({ label }) => label)];
    expect(Object.keys(es.labels).toSorted()).toEqual(labels.toSorted());
  });
});

test.each(['cascade', 'orphaned-hold', 'lost-answer'])('%s shows the four headline figures', async (id) => {
  expect(Object.values((await builtInLesson(id)).show)).toEqual(
    expect.arrayContaining([
      'Payments approved',
      'Slots busy, of 28',
      'Work for callers who had left',
      expect.stringMatching(/^Orphaned/),
    ]),
  );
});

test('k6/cascade.ts has the numbers of lessons/cascade.yaml', async () => {
  const lesson = await builtInLesson('cascade');
  const [shops, luis] = lesson.traffic;
  const { expect: fixed } = armOf(lesson, 'fixed');
  const script = (await read('k6/cascade.ts')).replace(/\s+/g, ' ');

  for (const text of [
    `rate: ${shops.rate}, timeUnit: '1s', duration: '${shops.until / 1_000}s'`,
    `vus: ${luis.count}, iterations: 1, startTime: '${luis.at / 1_000}s'`,
    `latency: '${lesson.timeline[0].set.faults.antifraude.latency}'`,
    `amountCents: ${shops.amountCents / 100}_00`,
    `block_duration: ['max<${fixed['luis.maxMs'].max + 1}']`,
    `blocks_done: ['count==${fixed['luis.blocked'].min}']`,
    `payments_approved: ['rate<${fixed['shops.approvedShare'].max}']`,
  ]) {
    expect(script).toContain(text);
  }
  const leastSent = Number(/payments_sent: \['count>=(\d+)'\]/.exec(script)[1]);
  expect(leastSent / countOf(shops)).toBeGreaterThan(0.9);
  expect(leastSent).toBeLessThanOrEqual(countOf(shops));
});

test('docs/lessons.md names every lesson and every measure', async () => {
  const page = await read('docs/lessons.md');
  const lessons = await Promise.all(LESSON_IDS.map(builtInLesson));
  // The page gives a finding's amount in cents by a rule, and not one by one.
  const measures = lessons.flatMap(measureNamesOf).filter((name) => !/^audit\..*Cents$/.test(name));
  const names = new Set([...LESSON_IDS, ...measures.map((name) => name.replace(/.*\./, ''))]);

  expect([...names].filter((name) => !new RegExp(`[\`.]${name}\``).test(page))).toEqual([]);
});

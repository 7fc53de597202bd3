import { describe, expect, test } from '@jest/globals';
import { measureIn } from '../../lab/console/guide/labels.ts';
import { wordsIn } from '../../lab/console/words.ts';
import { cardOf } from '../../lab/src/console/lesson-cards.ts';
import { builtInLesson, LESSON_IDS } from '../../lab/src/lessons/catalogue.ts';
import { interpretLesson } from '../../lab/src/lessons/interpret.ts';

const NONE = { min: 0, max: 0 };
const SOME = { min: 1, max: Infinity };
const isFinding = (measure) => /^audit\.|\.orphanedCents$/.test(measure);

/** What an arm's expectations say of a measure, outright or by implication. */
function rangeOf({ traffic }, { expect: expected }, measure) {
  const { min = 0, max = Infinity } = expected[measure] ?? {};
  if (expected[measure]) return { min, max };
  const [who, what] = measure.split('.');
  const has = (name) => expected[name]?.min > 0;
  if (isFinding(measure) && expected['audit.findings']?.max === 0) return NONE;
  if (measure === 'audit.findings' && Object.keys(expected).filter(isFinding).some(has)) return SOME;
  if (who === 'audit' && has(measure.replace(/Cents$/, ''))) return SOME;
  if (what === 'paidCents' && has(`${who}.completed`)) return SOME;
  if (what === 'approvedShare' && expected[`${who}.approved`]?.max === 0) return NONE;
  const sent = traffic.find((stream) => stream.who === who)?.count;
  if (what === 'failed' && expected[`${who}.blocked`]?.min >= sent) return NONE;
  return { min, max };
}

describe.each(LESSON_IDS)('%s', (id) => {
  test('asks for a prediction on which its broken and fixed arms must differ by over a tenth', async () => {
    const lesson = await builtInLesson(id);
    const { measure, arms } = cardOf(lesson).wager;
    const compared = arms.map((index) => lesson.arms[index]);
    const [low, high] = compared.map((arm) => rangeOf(lesson, arm, measure)).sort((a, b) => a.min - b.min);

    expect(compared.map(({ role }) => role)).toEqual(['broken', 'fixed']);
    expect(low.max).toBeLessThan(high.min * 0.9);
  });

  test('has a cure that its fixed arm must pass and its broken arms must fail', async () => {
    const lesson = await builtInLesson(id);
    const against = (arm) =>
      Object.entries(lesson.cure).map(([measure, { min = 0, max = Infinity }]) => {
        const range = rangeOf(lesson, arm, measure);
        if (range.max < min || range.min > max) return 'missed';
        return range.min >= min && range.max <= max ? 'met' : 'open';
      });

    expect(new Set(against(lesson.arms.find(({ role }) => role === 'fixed')))).toEqual(new Set(['met']));
    for (const arm of lesson.arms.filter(({ role }) => role === 'broken'))
      expect(against(arm)).toContain('missed');
    expect(Object.keys(lesson.cure).filter((name) => /^(screening|gateway)\./.test(name))).toEqual([]);
  });

  test('has a label in both languages for every measure that can be shown', async () => {
    const lesson = await builtInLesson(id);
    const card = cardOf(lesson);
    const measures = [lesson.show, lesson.cure, ...lesson.arms.map((arm) => arm.expect)].flatMap(Object.keys);
    const labelsOf = (measure) => ['en', 'es'].map((language) => measureIn(card, measure, wordsIn(language)));

    expect(measures.filter((measure) => new Set([measure, ...labelsOf(measure)]).size < 3)).toEqual([]);
  });
});

test.each([
  [{ predict: 'shops.sent' }, /predict.*one of the rows/],
  [{ cure: { 'luis.happy': 1 } }, /cure.*Unknown measure/],
])('a lesson with %j is refused', async (keys, message) => {
  const lesson = await builtInLesson('cascade');
  expect(() => interpretLesson({ ...lesson, ...keys })).toThrow(message);
});

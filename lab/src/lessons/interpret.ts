import { checked, Mistakes, under, type Mistake } from '../files/mistakes.ts';
import { applyPatch } from '../settings/patch.ts';
import { PRESETS } from '../settings/presets.ts';
import type { Settings } from '../settings/schema.ts';
import { measureNamesOf, RESERVED_NAMES } from './measures.ts';
import { countOf } from './plan.ts';
import { Lesson, MAX_ARRIVALS, type Arm } from './schema.ts';

/** Terminals are given these when the run starts, so they cannot change during it. */
const FIXED_AT_THE_START = ['preset', 'terminal', 'reversals', 'seed'];

/** A driver waits for the verdict meanwhile, and gives up after three minutes. */
const MAX_STEP_AFTER_TRAFFIC_MS = 30_000;

export const settingsOf = (lesson: Lesson, arm: Arm): Settings =>
  applyPatch(applyPatch(PRESETS.safe, lesson.settings), arm.settings);

export const timelineOf = (lesson: Lesson, arm: Arm): Lesson['timeline'] =>
  arm.healthy ? [] : lesson.timeline.toSorted((a, b) => a.at - b.at);

function checkSettings(lesson: Lesson): void {
  under(['settings'], () => applyPatch(PRESETS.safe, lesson.settings));
  lesson.arms.forEach((arm, index) => {
    let settings = under(['arms', index, 'settings'], () => settingsOf(lesson, arm));
    for (const step of timelineOf(lesson, arm)) {
      settings = under(['timeline', lesson.timeline.indexOf(step), 'set'], () =>
        applyPatch(settings, step.set),
      );
    }
  });
}

function* mistakesIn(lesson: Lesson): Generator<Mistake> {
  const { traffic, arms, timeline, show = {}, predict, cure = {} } = lesson;
  for (const [index, { who }] of traffic.entries()) {
    const isTaken = RESERVED_NAMES.includes(who) || traffic.findIndex((other) => other.who === who) < index;
    if (isTaken) yield { path: ['traffic', index, 'who'], message: `The name ${who} is taken` };
  }
  if (traffic.reduce((total, stream) => total + countOf(stream), 0) > MAX_ARRIVALS) {
    yield { path: ['traffic'], message: `A lesson may make at most ${MAX_ARRIVALS} calls` };
  }
  const trafficEndsMs = Math.max(...traffic.map(({ at, until }) => at ?? until ?? 0));
  for (const [index, { at, set }] of timeline.entries()) {
    if (at > trafficEndsMs + MAX_STEP_AFTER_TRAFFIC_MS) {
      const message = `Must be within ${MAX_STEP_AFTER_TRAFFIC_MS / 1_000} s of the last call`;
      yield { path: ['timeline', index, 'at'], message };
    }
    for (const key of FIXED_AT_THE_START.filter((name) => name in set)) {
      yield { path: ['timeline', index, 'set', key], message: 'Cannot change during a run' };
    }
  }

  const known = measureNamesOf(lesson);
  function* unknownIn(names: object, above: PropertyKey[]): Generator<Mistake> {
    for (const name of Object.keys(names).filter((each) => !known.includes(each))) {
      const alike = known.filter((each) => each.startsWith(`${name.split('.')[0] ?? ''}.`));
      const choices =
        alike.length > 0 ? alike : [...new Set(known.map((each) => each.replace(/\..*/, '.*')))];
      yield { path: [...above, name], message: `Unknown measure; there are ${choices.join(', ')}` };
    }
  }
  yield* unknownIn(show, ['show']);
  yield* unknownIn(cure, ['cure']);
  const rows = lesson.show ? [show] : arms.map(({ expect }) => expect);
  if (predict !== undefined && !rows.some((measures) => Object.hasOwn(measures, predict))) {
    yield { path: ['predict'], message: 'Must be the measure of one of the rows' };
  }
  for (const [index, { name, expect }] of arms.entries()) {
    if (arms.findIndex((other) => other.name === name) < index) {
      yield { path: ['arms', index, 'name'], message: `The name ${name} is taken` };
    }
    yield* unknownIn(expect, ['arms', index, 'expect']);
  }
}

/**
 * Checks everything about a lesson that can be known without running it.
 * @throws {Mistakes}
 */
export function interpretLesson(value: unknown): Lesson {
  const lesson = checked(Lesson, value);
  const mistakes = [...mistakesIn(lesson)];
  if (mistakes.length > 0) throw new Mistakes(mistakes);
  checkSettings(lesson);
  return lesson;
}

import { settingsOf, timelineOf } from '../lessons/interpret.ts';
import { rowsOf } from '../lessons/run-lesson.ts';
import type { Arm, Lesson } from '../lessons/schema.ts';
import { applyPatch } from '../settings/patch.ts';
import type { Settings } from '../settings/schema.ts';
import { differences } from './differences.ts';
import type { LessonCard } from './messages.ts';

export const armOf = ({ arms }: Lesson, role: Arm['role']): Arm | undefined =>
  arms.find((arm) => arm.role === role);

/** An arm's settings when it starts, and after each step of the timeline. */
export function stagesOf(lesson: Lesson, arm: Arm): Settings[] {
  let settings = settingsOf(lesson, arm);
  return [settings, ...timelineOf(lesson, arm).map(({ set }) => (settings = applyPatch(settings, set)))];
}

/** A control is a defence with its numbers, such as `screening.retry`, or one fault of one service. */
const controlOf = (key: string): string => key.split('.', key.startsWith('faults.') ? 3 : 2).join('.');

function controlsOf(lesson: Lesson): string[] {
  const [first, ...others] = lesson.arms.flatMap((arm) => stagesOf(lesson, arm));
  const keys = others.flatMap((settings) => differences(first, settings)).map(([key]) => controlOf(key));
  return [...new Set(keys)].filter((key) => key !== 'preset' && key !== 'seed');
}

function wagerOf(lesson: Lesson): LessonCard['wager'] {
  const { arms } = lesson;
  const broken = armOf(lesson, 'broken') ?? arms[0];
  const fixed = armOf(lesson, 'fixed') ?? arms.find((arm) => arm !== broken);
  const rows = rowsOf(lesson);
  const row = rows.find(({ measure }) => measure === lesson.predict) ?? rows[0] ?? { measure: '', label: '' };
  return { ...row, arms: arms.flatMap((arm, index) => (arm === broken || arm === fixed ? [index] : [])) };
}

/** What the page needs to guide someone through a lesson. */
export function cardOf(lesson: Lesson): LessonCard {
  const { id, title, question, why, cost, es } = lesson;
  const controls = controlsOf(lesson);
  return {
    id,
    title,
    question,
    why,
    cost,
    es,
    arms: lesson.arms.map(({ name, label = name, role }) => ({ label, role })),
    rows: rowsOf(lesson),
    wager: wagerOf(lesson),
    defences: controls.filter((key) => !key.startsWith('faults.')),
    faults: controls.filter((key) => key.startsWith('faults.')),
    canBeCured: Boolean(armOf(lesson, 'broken') && armOf(lesson, 'fixed')),
  };
}

import { Problem } from '@bcps/contracts';
import { settingsOf } from '../lessons/interpret.ts';
import type { Arm, Lesson } from '../lessons/schema.ts';
import type { Settings } from '../settings/schema.ts';
import { armOf, stagesOf } from './lesson-cards.ts';

function required(lesson: Lesson, role: 'broken' | 'fixed'): Arm {
  const arm = armOf(lesson, role);
  if (!arm)
    throw new Problem('conflict', `The lesson ${lesson.id} has no ${role} arm, so there is nothing to cure`);
  return arm;
}

/** The broken arm, just after its fault has struck. */
export function patientOf(lesson: Lesson): Settings {
  const arm = required(lesson, 'broken');
  return stagesOf(lesson, arm)[1] ?? settingsOf(lesson, arm);
}

/**
 * The fixed arm, with someone's own defences. The rest stays the lesson's: it is no cure to remove the fault,
 * to make the customer wait longer, or to let holds expire before the audit sees them.
 * It is judged by outcomes alone, because another defence than the lesson's may reach them too.
 */
export function cureOf(lesson: Lesson, own: Settings): Arm {
  const fixed = required(lesson, 'fixed');
  const { faults, terminal, cuentas } = settingsOf(lesson, fixed);
  const settings: Settings = {
    ...own,
    faults,
    terminal: { ...own.terminal, timeout: terminal.timeout },
    cuentas: { ...own.cuentas, holdTtl: cuentas.holdTtl },
  };
  return { ...fixed, name: 'your-cure', label: 'Your cure', settings, expect: lesson.cure ?? fixed.expect };
}

import type { Driver } from '../lessons/drivers.ts';
import type { ArmResult } from '../lessons/judge.ts';
import type { LessonResult } from '../lessons/run-lesson.ts';

/** Everything about one `bcps run`. It is `results.json`, and the other reports are made from it. */
export interface RunRecord {
  readonly startedAt: string;
  readonly seed: number;
  readonly driver: Driver['name'];
  readonly versions: Readonly<Record<'bcps' | 'node' | 'system' | 'driver' | 'bank', string>>;
  readonly lessons: readonly LessonResult[];
}

export type Check = ArmResult['checks'][number];

export const describeCheck = ({ measure, actual, expected }: Check): string =>
  `${measure} was ${actual ?? 'not measured'}, expected ${expected}`;

/** Why an arm was invalid, and each check that it missed. */
export const complaintsOf = ({ label, invalidBecause, checks }: ArmResult): string[] =>
  [...invalidBecause, ...checks.filter(({ isMet }) => !isMet).map(describeCheck)].map(
    (complaint) => `${label}: ${complaint}`,
  );

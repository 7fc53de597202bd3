import { readYamlFile } from '../files/yaml-file.ts';
import { projectFile } from '../paths.ts';
import { UsageError } from '../usage-error.ts';
import { interpretLesson } from './interpret.ts';
import type { Lesson } from './schema.ts';

/** In the order in which they build on each other. */
export const LESSON_IDS: readonly string[] = [
  'cascade',
  'orphaned-hold',
  'lost-answer',
  'short-timeout',
  'bulkhead',
  'transient-errors',
  'retry-storm',
  'thundering-herd',
  'double-charge',
  'circuit-breaker',
  'policy-order',
  'overload',
  'honest-fallback',
];

/** One of ours. */
export async function builtInLesson(id: string): Promise<Lesson> {
  if (!LESSON_IDS.includes(id))
    throw new UsageError(`There is no lesson ${id}. There are: ${LESSON_IDS.join(', ')}`);
  return readYamlFile(projectFile(`lessons/${id}.yaml`), interpretLesson);
}

/** One of ours by its id, or the user's own by its path. */
export function findLesson(idOrFile: string): Promise<Lesson> {
  return /[./\\]/.test(idOrFile) ? readYamlFile(idOrFile, interpretLesson) : builtInLesson(idOrFile);
}

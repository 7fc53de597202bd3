import type { z } from 'zod';
import { UsageError } from '../usage-error.ts';

export type Path = readonly PropertyKey[];

export interface Mistake {
  readonly path: Path;
  readonly message: string;
}

export const describeMistake = ({ path, message }: Mistake): string =>
  path.length > 0 ? `${path.join('.')}: ${message}` : message;

/** What is wrong with something that a user wrote, key by key. */
export class Mistakes extends UsageError {
  readonly mistakes: readonly Mistake[];

  constructor(mistakes: readonly Mistake[]) {
    super(mistakes.slice(0, 20).map(describeMistake).join('\n'));
    this.mistakes = mistakes;
  }
}

function mistakesOf(issue: z.core.$ZodIssue, above: Path): Mistake[] {
  const path = [...above, ...issue.path];
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({ path: [...path, key], message: 'Unknown key' }));
  if (issue.code === 'invalid_union') {
    // The alternative that the user meant is the one whose kind of value they wrote.
    const isWrongKind = ({ code, path }: z.core.$ZodIssue): boolean =>
      path.length === 0 && (code === 'invalid_type' || code === 'invalid_value' || code === 'invalid_union');
    const meant = issue.errors.find((issues) => !issues.some(isWrongKind));
    if (meant) return meant.flatMap((inner) => mistakesOf(inner, path));
  }
  return [
    {
      path,
      message: issue.message.replace(/^Invalid input: expected \w+, received (undefined|null)$/, 'Missing'),
    },
  ];
}

/** @throws {Mistakes} */
export function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = schema.safeParse(value);
  if (!result.success) throw new Mistakes(result.error.issues.flatMap((issue) => mistakesOf(issue, [])));
  return result.data;
}

/** Checks a part of a larger document, so that its mistakes are reported by their whole path. */
export function under<Value>(above: Path, check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Mistakes)) throw error;
    throw new Mistakes(error.mistakes.map(({ path, message }) => ({ path: [...above, ...path], message })));
  }
}

import { parse } from 'yaml';
import { UsageError } from '../usage-error.ts';
import { isTree } from './tree.ts';

function valueOf(key: string, text: string): unknown {
  try {
    return parse(text);
  } catch {
    throw new UsageError(`${key}: Cannot read the value ${JSON.stringify(text)}`);
  }
}

function withValue(tree: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const base = isTree(tree) ? tree : {};
  return { ...base, [key]: withValue(Object.hasOwn(base, key) ? base[key] : undefined, rest, value) };
}

/** Turns `screening.retry.attempts=3` and its like into a patch. Each value is read as YAML. */
export function patchFromDotted(assignments: readonly string[]): unknown {
  return assignments.reduce<unknown>((patch, assignment) => {
    const [, key, text] = /^([^=]+)=(.+)$/s.exec(assignment) ?? [];
    if (!key || !text) throw new UsageError(`Expected KEY=VALUE, not ${JSON.stringify(assignment)}`);
    return withValue(patch, key.trim().split('.'), valueOf(key, text));
  }, {});
}

/** The other way round: each value of some settings, as `bcps set` would take it. */
export function assignmentsOf(tree: object): string[] {
  return Object.entries(tree).flatMap(([key, value]: [string, unknown]) => {
    if (isTree(value)) return assignmentsOf(value).map((assignment) => `${key}.${assignment}`);
    return `${key}=${Array.isArray(value) ? `[${value.join(',')}]` : String(value)}`;
  });
}

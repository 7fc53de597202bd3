// The page bundles this file too, so it imports nothing.
export const isGroup = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The dotted keys at which `after` differs from `before`, with their new values. What was off counts as one key. */
export function differences(before: unknown, after: unknown, path = ''): [string, unknown][] {
  if (!isGroup(before) || !isGroup(after))
    return JSON.stringify(before) === JSON.stringify(after) ? [] : [[path, after]];
  return Object.entries(after).flatMap(([key, value]) =>
    differences(before[key], value, path ? `${path}.${key}` : key),
  );
}

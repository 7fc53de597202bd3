import { z } from 'zod';
import { checked } from '../files/mistakes.ts';
import { DEFAULTS, PRESETS } from './presets.ts';
import { PRESET_NAMES, Settings } from './schema.ts';

type Tree = Record<string, unknown>;

export const isTree = (value: unknown): value is Tree =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function merge(current: unknown, patch: unknown, defaults: unknown): unknown {
  if (patch === true && current === false && (isTree(defaults) || typeof defaults === 'number'))
    return defaults;
  // `true` leaves on what is on. Where that cannot be off, such as a count of slots, it stays a mistake.
  if (patch === true && isTree(current)) return current;
  const base = isTree(current) ? current : defaults;
  if (!isTree(patch) || !isTree(base)) return patch;

  const inner = (tree: unknown, key: string): unknown =>
    isTree(tree) && Object.hasOwn(tree, key) ? tree[key] : undefined;
  const changed = Object.entries(patch).map(([key, value]): [string, unknown] => {
    const isTimeLimit = value === true && (key === 'timeout' || key === 'repeatAfter') && inner(base, key);
    return [key, isTimeLimit || merge(inner(base, key), value, inner(defaults, key))];
  });
  return { ...base, ...Object.fromEntries(changed) };
}

const Start = z.looseObject(
  { preset: z.enum(PRESET_NAMES).optional() },
  'Expected settings, as keys and values',
);

/**
 * The settings after a patch: its preset first, if it has one, and then the rest, key by key.
 * @throws {Mistakes} naming each unknown key and bad value
 */
export function applyPatch(current: Settings, patch: unknown): Settings {
  const { preset } = checked(Start, patch);
  return checked(Settings, merge(preset ? PRESETS[preset] : current, patch, DEFAULTS));
}

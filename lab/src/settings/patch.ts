import { z } from 'zod';
import { checked } from '../files/mistakes.ts';
import { DEFAULTS, PRESETS } from './presets.ts';
import { ORDERABLE, PRESET_NAMES, Settings } from './schema.ts';
import { isTree } from './tree.ts';

export { isTree };

/** What is either `false` or its numbers, so that `true` can stand for those. */
const SWITCHES = new Set([...ORDERABLE, 'budget', 'rateLimit', 'shedding', 'capacity', 'repeatAfter']);

const inner = (tree: unknown, key: string): unknown =>
  isTree(tree) && Object.hasOwn(tree, key) ? tree[key] : undefined;

function merge(current: unknown, patch: unknown, defaults: unknown): unknown {
  const base = isTree(current) ? current : defaults;
  if (!isTree(patch) || !isTree(base)) return patch;

  const changed = Object.entries(patch).map(([key, value]): [string, unknown] => {
    const [before, usual] = [inner(base, key), inner(defaults, key)];
    if (value !== true || !SWITCHES.has(key)) return [key, merge(before, value, usual)];
    return [key, before === false ? usual : before];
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

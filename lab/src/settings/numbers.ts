import type { Defence } from '@bcps/defences';

/** In code a duration's name ends in its unit (`maxWaitMs`). In settings the unit goes with the value. */
const settingOf = (numberName: string): string => numberName.replace(/Ms$/, '');

/** A defence's numbers as a setting. */
export function toSetting({ numbers }: Defence<never, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(numbers as object).map(([name, value]) => [settingOf(name), value]),
  );
}

/** A defence's numbers with those of a setting in their place. A setting that is one number is its `ms`. */
export function fromSetting({ numbers }: Defence<never, unknown>, setting: object | number): object {
  if (typeof setting === 'number') return { ms: setting };
  const chosen = setting as Record<string, unknown>;
  return Object.fromEntries(
    Object.entries(numbers as object).map(([name, value]) => [name, chosen[settingOf(name)] ?? value]),
  );
}

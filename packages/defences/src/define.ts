import type { Defence } from './defence.ts';
import { check, type Rules } from './numbers.ts';

export interface Definition<Input, Extra, Numbers> {
  readonly name: string;
  readonly defaults: Numbers;
  readonly rules: Rules<Numbers>;
  readonly start: Defence<Input, Extra, Numbers>['start'];
}

/** Fills in the defaults, and checks the numbers at each door: here, on `start` and on `retune`. */
export function define<Input, Extra, Numbers extends object>(
  chosen: Partial<Numbers>,
  { name, defaults, rules, start }: Definition<Input, Extra, Numbers>,
): Defence<Input, Extra, Numbers> {
  const keys = Object.keys(rules) as (keyof Numbers & string)[];
  const checked = (numbers: Numbers): Numbers => {
    for (const key of keys) check(`${name}.${key}`, numbers[key], rules[key]);
    return numbers;
  };

  // A misspelt number would otherwise leave its default in force, unnoticed.
  const stray = Object.keys(chosen).find((key) => !Object.hasOwn(rules, key));
  if (stray) throw new RangeError(`${name}.${stray} does not exist; there are: ${keys.join(', ')}`);

  const complete = { ...defaults };
  for (const key of keys) complete[key] = chosen[key] ?? defaults[key];

  return {
    name,
    numbers: checked(complete),
    start(crossing, numbers) {
      const layer = start(crossing, checked(numbers));
      return layer.retune ? { ...layer, retune: (fresh) => layer.retune?.(checked(fresh)) } : layer;
    },
  };
}

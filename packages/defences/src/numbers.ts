import { inspect } from 'node:util';

/** What one of a defence's numbers may be. */
export interface Rule {
  readonly expected: string;
  accepts(value: unknown): boolean;
}

export type Rules<Numbers> = { readonly [Key in keyof Numbers]: Rule };

/** `setTimeout` fires at once when given more than this. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export const between = (min: number, max: number): Rule => ({
  expected: `a number from ${min} to ${max}`,
  accepts: (value) => typeof value === 'number' && value >= min && value <= max,
});

export const atLeast = (min: number): Rule => ({
  ...between(min, Number.MAX_VALUE),
  expected: `a finite number, at least ${min}`,
});

export const whole = (min: number, max = Infinity): Rule => ({
  expected: max === Infinity ? `a whole number, at least ${min}` : `a whole number from ${min} to ${max}`,
  accepts: (value) => Number.isInteger(value) && between(min, max).accepts(value),
});

export const oneOf = (choices: readonly unknown[]): Rule => ({
  expected: `one of ${choices.join(', ')}`,
  accepts: (value) => choices.includes(value),
});

export const offOr = (rule: Rule): Rule => ({
  expected: `false, or ${rule.expected}`,
  accepts: (value) => value === false || rule.accepts(value),
});

/** @throws {RangeError} */
export function check(name: string, value: unknown, rule: Rule): void {
  if (!rule.accepts(value)) throw new RangeError(`${name} must be ${rule.expected}, not ${inspect(value)}`);
}

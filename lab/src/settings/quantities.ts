import { z } from 'zod';

const UNIT_MS = { ms: 1, s: 1e3, m: 6e4, min: 6e4, h: 3.6e6, d: 8.64e7 };
const PERCENT = { '%': 0.01 };

/** 1,500 is one and a half in Madrid and fifteen hundred in London. So, the other way round, is 1.500 ms. */
const AMBIGUOUS = /^[1-9]\d{0,2}(,\d{3}(?!\d)|\.\d{3}\s*ms$)/;

/** A number, or text with a decimal point or comma and one of these units. */
function quantity(units: Readonly<Record<string, number>>, example: string): z.ZodType<number> {
  const expected = `Expected ${example}`;
  return z.union([z.number(), z.string()], expected).transform((value, context) => {
    if (typeof value === 'number') return value;
    const text = value.trim().toLowerCase();
    const [, digits, unit = ''] = /^(\d+(?:[.,]\d+)?)\s*(\D*)$/.exec(text) ?? [];
    const isAmbiguous = AMBIGUOUS.test(text);
    if (digits && !isAmbiguous && (unit === '' || Object.hasOwn(units, unit))) {
      return Number((Number(digits.replace(',', '.')) * (units[unit] ?? 1)).toPrecision(15));
    }
    const shown = JSON.stringify(value.slice(0, 40));
    const message = isAmbiguous
      ? `${shown} is ambiguous: write it with no thousands separator and not exactly three decimals`
      : `${expected}, not ${shown}`;
    context.issues.push({ code: 'custom', input: value, message });
    return NaN; // With an issue, the value is never used.
  });
}

const within = (min: number, max: number, unit = ''): z.ZodNumber => {
  const message = `Must be from ${min} to ${max}${unit}`;
  return z.number().min(min, message).max(max, message);
};

/** In milliseconds. */
export const duration = (min: number, max: number): z.ZodType<number> =>
  quantity(UNIT_MS, 'a duration such as 300, 300ms or 1.5s').pipe(within(min, max, ' ms'));

export const decimal = (min: number, max: number): z.ZodType<number> =>
  quantity({}, 'a number').pipe(within(min, max));

export const count = (min: number, max: number): z.ZodType<number> =>
  quantity({}, 'a whole number').pipe(within(min, max).int('Must be a whole number'));

export const Share = quantity(PERCENT, 'a share such as 0.2 or 20%').pipe(within(0, 1));

/** For a bound on something measured, which may be a count, a share or a time. */
export const Bound = quantity({ ...UNIT_MS, ...PERCENT }, 'a number, a share or a duration');

export const offOr = <Value>(schema: z.ZodType<Value>, what: string): z.ZodType<Value | false> =>
  z.union([z.literal(false), schema], `Expected false, true or ${what}`);

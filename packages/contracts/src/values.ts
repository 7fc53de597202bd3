import { z } from 'zod';

/** Postgres cannot store NUL or half a surrogate pair, and no log or receipt needs a control character. */
const printable = (maxLength: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(maxLength)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'Must be printable text');

export const Id = printable(128);
export const Name = printable(200);

/** Ten thousand million euros, so that sums of many such amounts are still exact in a JavaScript number. */
export const MAX_CENTS = 10_000_000_000_00;
export const Balance = z.int().min(0).max(MAX_CENTS).describe('Whole euro cents');
export const Amount = z.int().min(1).max(MAX_CENTS).describe('Whole euro cents');

const QUOTED = /^"((?:[^"\\]|\\["\\])*)"$/;
const unquote = (text: string): string => QUOTED.exec(text)?.[1]?.replace(/\\(["\\])/g, '$1') ?? text;

/**
 * A key must read the same in a header and in a reversal's body, however often it is read. So none starts with a
 * quote, and the spaces around one, which HTTP strips from a header, never count.
 */
export const IdempotencyKey = z
  .string()
  .overwrite((text) => unquote(text.trim()).trim())
  .regex(/^(?!")[ -~]{1,255}$/, 'Must be 1 to 255 printable ASCII characters, bare or in double quotes');

export const pageQuery = {
  limit: z.coerce.number().int().min(1).max(500).default(100),
  after: z
    .string()
    .regex(/^\d{1,18}$/, 'Must be the `next` of an earlier page')
    .optional(),
};

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export const pageOf = <Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> =>
  z.object({
    items: z.array(item),
    next: z.string().nullable().describe('Pass as `after` for the next page'),
  });

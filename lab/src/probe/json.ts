export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** An answer that is not JSON stays text. */
export function valueOf(body: Buffer): unknown {
  const text = new TextDecoder().decode(body);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Follows a dotted path such as `data.items.0.id`. Without one, it is the whole value. */
export const fieldOf = (value: unknown, path: string | undefined): unknown =>
  (path?.split('.') ?? []).reduce(
    (part, key) => (isObject(part) && Object.hasOwn(part, key) ? part[key] : undefined),
    value,
  );

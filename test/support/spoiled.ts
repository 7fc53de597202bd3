import fc from 'fast-check';

// prettier-ignore
const AWKWARD = [
  null, true, false, 0, -1, 0.5, 1.5, 2 ** 31, 2 ** 53, 1e308, '', ' ', '\0', '\ud800', '1e3', '0s', '100%', '💶',
  '__proto__', 'constructor', '${', '{{', 'x'.repeat(2_000), [], [[]], [null], {}, { constructor: 1 },
];

const pathsIn = (value) =>
  Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((path) => [key, ...path]),
  ]);

/** A valid document with one value replaced, removed or given another key. Wholly random ones fail the first check. */
export function spoiled(document) {
  const text = JSON.stringify(document);
  const change = fc.record({
    path: fc.constantFrom(...pathsIn(document)),
    value: fc.oneof({ arbitrary: fc.constantFrom(...AWKWARD), weight: 4 }, fc.jsonValue({ maxDepth: 2 })),
    how: fc.constantFrom('replace', 'replace', 'remove', 'rename'),
  });
  return change.map(({ path, value, how }) => {
    const copy = JSON.parse(text);
    const parent = path.slice(0, -1).reduce((tree, key) => tree[key], copy);
    const key = path.at(-1);
    const before = parent[key];
    if (how === 'replace') parent[key] = value;
    else Reflect.deleteProperty(parent, key);
    if (how === 'rename' && !Array.isArray(parent))
      Object.defineProperty(parent, typeof value === 'string' ? value : 'x', {
        value: before,
        enumerable: true,
      });
    return copy;
  });
}

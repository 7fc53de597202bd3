import type { Path } from '../files/mistakes.ts';
import { fieldOf, isObject } from './json.ts';
import { InvalidRun } from './outcome.ts';

/** `${env.TOKEN}`, or `${account.id}` for a field of the answer to a setup request. */
const PLACEHOLDER = /\$\{([\w-]+)\.([\w.-]+)\}/g;

export type Sources = Readonly<Record<string, unknown>>;

export function placeholdersIn(value: unknown, path: Path): { path: Path; source: string; field: string }[] {
  if (isObject(value))
    return Object.entries(value).flatMap(([key, part]) => placeholdersIn(part, [...path, key]));
  if (typeof value !== 'string') return [];
  return [...value.matchAll(PLACEHOLDER)].map(([, source = '', field = '']) => ({ path, source, field }));
}

function lookUp(placeholder: string, sources: Sources): string | number {
  const value = fieldOf(sources, placeholder.slice(2, -1));
  if (typeof value === 'string' || typeof value === 'number') return value;
  throw new InvalidRun(`The answer to the setup request has no text or number for ${placeholder}.`);
}

const filledText = (text: string, sources: Sources, escape: (text: string) => string = String): string =>
  text.replace(PLACEHOLDER, (placeholder) => escape(String(lookUp(placeholder, sources))));

/** A placeholder that stands alone keeps its type, so that a numeric id stays a number. */
export function filledBody(body: unknown, sources: Sources): unknown {
  if (typeof body === 'string')
    return body.match(PLACEHOLDER)?.[0] === body ? lookUp(body, sources) : filledText(body, sources);
  if (Array.isArray(body)) return body.map((part) => filledBody(part, sources));
  if (!isObject(body)) return body;
  return Object.fromEntries(Object.entries(body).map(([key, part]) => [key, filledBody(part, sources)]));
}

export function filled<Part extends { url: string; headers: Record<string, string>; body?: unknown }>(
  part: Part,
  sources: Sources,
): Part {
  const headers = Object.entries(part.headers).map(
    ([name, text]) => [name, filledText(text, sources)] as const,
  );
  return {
    ...part,
    url: filledText(part.url, sources, encodeURIComponent),
    headers: Object.fromEntries(headers),
    body: filledBody(part.body, sources),
  };
}

import { z } from 'zod';
import { checked, Mistakes, type Mistake, type Path } from '../files/mistakes.ts';
import { readYamlFile } from '../files/yaml-file.ts';
import { count, decimal, duration } from '../settings/quantities.ts';
import { isObject } from './json.ts';
import { placeholdersIn } from './placeholders.ts';

// No message here repeats a value from the file, since any of them may be a secret.

const Text = z.string().trim();

const Url = Text.pipe(
  z
    .url({ protocol: /^https?$/, error: 'Expected a URL such as http://127.0.0.1:3000/orders' })
    .refine((url) => !/^\w+:\/\/[^/?#]*\$\{/.test(url), 'The host cannot come from a placeholder'),
);

const HeaderName = Text.regex(/^[\w!#$%&'*+.^`|~-]+$/, 'Expected the name of a header').toLowerCase();
/** Unquoted, YAML reads 0123 and 1.10 as numbers, and the service would be sent 123 and 1.1. */
const HeaderValue = z
  .string('Put it in quotes')
  .trim()
  .regex(/^[\t -~]*$/, 'Must be one line of ASCII text');
const Headers = z.record(HeaderName, HeaderValue).default({});
const HeaderOrOff = z.union([z.literal(false), HeaderName], 'Expected the name of a header, or false');

function isExact(value: unknown): boolean {
  if (isObject(value)) return Object.values(value).every(isExact);
  return typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

/** Text is sent as it is, and anything else as JSON. */
const Body = z
  .json()
  .refine(isExact, 'A number in it is too large to be sent exactly: write the body as text')
  .optional();

const Request = z.strictObject({
  url: Url,
  method: Text.toUpperCase()
    .pipe(z.enum(['POST', 'PUT', 'PATCH', 'DELETE', 'GET']))
    .default('POST'),
  headers: Headers,
  body: Body,
});

const Effects = z.strictObject({
  url: Url,
  headers: Headers,
  field: Text.min(1).optional(),
  step: decimal(-1e15, 1e15)
    .refine((step) => step !== 0, 'Must not be 0')
    .default(1),
});

const Dependency = z
  .strictObject({
    port: count(1, 65_535),
    path: Text.startsWith('/').default('/'),
    reply: z.strictObject({ status: count(200, 499).default(200), body: Body }).optional(),
    forwardTo: Url.refine(
      (url) => /^\w+:\/\/[^/?#]+\/?$/.test(url),
      'Give no path: each call keeps its own',
    ).optional(),
    maxAttempts: count(1, 20).default(3),
  })
  .refine(({ reply, forwardTo }) => !reply || !forwardTo, 'Give reply or forwardTo, not both');

const ProbeFile = z.strictObject(
  {
    setup: z
      .record(z.string(), Request)
      .refine((steps) => Object.keys(steps).length <= 5, 'At most 5 requests')
      .default({}),
    request: Request,
    changedBody: Body,
    idField: Text.min(1).optional(),
    keyHeader: HeaderOrOff.default('idempotency-key'),
    deadlineHeader: HeaderOrOff.default('deadline-remaining-ms'),
    effects: Effects.optional(),
    dependency: Dependency.optional(),
    timeout: duration(100, 30_000).default(10_000),
    budget: duration(50, 30_000).default(1_000),
    grace: duration(0, 5_000).default(500),
    settle: duration(0, 5_000).default(100),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'Expected keys, such as request' : undefined) },
);

export type ProbeFile = z.output<typeof ProbeFile>;
export type Request = z.output<typeof Request>;
export type Dependency = z.output<typeof Dependency>;
export type Effects = z.output<typeof Effects>;

/** Found before anything is sent, so that a misspelt name does not leave half a setup behind. */
function unfillable(file: ProbeFile, env: NodeJS.ProcessEnv): Mistake[] {
  const known: string[] = [];
  const within = (above: Path, part: unknown): Mistake[] =>
    placeholdersIn(part, above).flatMap(({ path, source, field }) => {
      if (source === 'env') return env[field] ? [] : [{ path, message: `The variable ${field} is not set` }];
      return known.includes(source) ? [] : [{ path, message: `No earlier setup request is named ${source}` }];
    });

  const mistakes: Mistake[] = [];
  for (const [name, step] of Object.entries(file.setup)) {
    if (name === 'env' || !/^[a-z][\w-]*$/i.test(name))
      mistakes.push({ path: ['setup', name], message: 'Name it with a word other than env' });
    mistakes.push(...within(['setup', name], step));
    known.push(name);
  }
  const { request, changedBody, effects } = file;
  return [...mistakes, ...within([], { request, changedBody, effects })];
}

function contradictions({ request, changedBody, keyHeader, deadlineHeader }: ProbeFile): Mistake[] {
  const mistakes: Mistake[] = [];
  if (changedBody !== undefined && JSON.stringify(changedBody) === JSON.stringify(request.body))
    mistakes.push({ path: ['changedBody'], message: 'Must differ from request.body' });
  if (keyHeader === deadlineHeader)
    mistakes.push({
      path: ['deadlineHeader'],
      message: keyHeader ? 'Must differ from keyHeader' : 'With keyHeader false too, nothing is left to test',
    });
  return mistakes;
}

export function readProbeFile(path: string, env = process.env): Promise<ProbeFile> {
  return readYamlFile(path, (value) => {
    const file = checked(ProbeFile, value ?? {});
    const mistakes = [...unfillable(file, env), ...contradictions(file)];
    if (mistakes.length > 0) throw new Mistakes(mistakes);
    return file;
  });
}

/** Every place that the probe may send to. */
export const urlsOf = ({ setup, request, effects, dependency }: ProbeFile): string[] =>
  [...Object.values(setup).map(({ url }) => url), request.url, effects?.url, dependency?.forwardTo].filter(
    (url) => url !== undefined,
  );

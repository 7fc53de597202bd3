import { z } from 'zod';
import type { Endpoint } from './endpoint.ts';
import { ProblemDocument, PROBLEMS } from './problems.ts';

type Json = Record<string, unknown>;

function schemaOf(type: z.core.$ZodType, io: 'input' | 'output'): Json {
  const { $schema, ...schema } = z.toJSONSchema(type, { io });
  return schema;
}

const parametersOf = (object: z.ZodObject | undefined, place: 'path' | 'query'): Json[] =>
  Object.entries<z.ZodType>(object?.shape ?? {}).map(([name, type]) => ({
    name,
    in: place,
    required: !type.safeParse(undefined).success,
    schema: schemaOf(type, 'input'),
  }));

const header = (name: string, required: boolean, description: string, schema: Json): Json => ({
  name,
  in: 'header',
  required,
  description,
  schema,
});

const KEY = header('Idempotency-Key', true, 'Bare or quoted. Send the same one again to repeat a request', {
  type: 'string',
  minLength: 1,
});
const DEADLINE = header('Deadline-Remaining-Ms', false, 'How long the caller will wait. 0 means spent', {
  type: 'integer',
  minimum: 0,
});

const problemReply = (description: string): Json => ({
  description,
  content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
});

function operationOf(endpoint: Endpoint): Json {
  const { method, params, fields, output } = endpoint;
  const content = { 'application/json': { schema: schemaOf(output, 'output') } };
  const body = method === 'GET' ? undefined : fields;
  return {
    summary: endpoint.summary,
    parameters: [
      ...parametersOf(params, 'path'),
      ...parametersOf(body ? undefined : fields, 'query'),
      ...(endpoint.isKeyed ? [KEY] : []),
      DEADLINE,
    ],
    requestBody: body && {
      required: true,
      content: { 'application/json': { schema: schemaOf(body, 'input') } },
    },
    responses: {
      [endpoint.status]: { description: 'The answer', content },
      ...('isUnfinished' in endpoint && { 202: { description: 'Not final yet', content } }),
      ...Object.fromEntries(
        endpoint.problems.map((type) => [PROBLEMS[type].status, problemReply(PROBLEMS[type].title)]),
      ),
      default: problemReply('A bad request, a refusal or a failure; see `isTransient`'),
    },
  };
}

export function openApiOf(service: string, endpoints: readonly Endpoint[]): Json {
  const paths: Record<string, Json> = {};
  for (const endpoint of endpoints) {
    const operations = (paths[endpoint.path.replace(/:(\w+)/g, '{$1}')] ??= {});
    operations[endpoint.method.toLowerCase()] = operationOf(endpoint);
  }
  return {
    openapi: '3.1.0',
    info: { title: `BCPS Bank: ${service}`, version: '1' },
    paths,
    components: { schemas: { Problem: schemaOf(ProblemDocument, 'output') } },
  };
}

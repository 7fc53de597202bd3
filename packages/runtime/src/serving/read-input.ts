import { promisify } from 'node:util';
import { IdempotencyKey, Problem, type Endpoint } from '@bcps/contracts';
import express, { type Request, type Response } from 'express';
import { z } from 'zod';

export const MAX_BODY_BYTES = 16 * 1024;

const parseJson = promisify<Request, Response>(express.json({ limit: MAX_BODY_BYTES, inflate: false }));

async function readBody(request: Request, response: Response): Promise<unknown> {
  await parseJson(request, response);
  if (request.body === undefined && request.is('json') === false) {
    throw new Problem('not-json', 'Send the body with Content-Type: application/json');
  }
  return request.body;
}

function valid<Value>(schema: z.ZodType<Value>, value: unknown, place: string): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => `${issue.path.join('.') || place}: ${issue.message}`);
  throw new Problem('invalid-request', faults.join('; ').slice(0, 500));
}

const NoFields = z.strictObject({}).nullish();
const parseAnyType = promisify<Request, Response>(
  express.json({ limit: MAX_BODY_BYTES, inflate: false, strict: false, type: () => true }),
);

/** If it were ignored, an amount sent with a capture would take the whole payment. */
async function refuseFields(request: Request, response: Response): Promise<void> {
  await parseAnyType(request, response);
  valid(NoFields, request.body, 'body');
}

function readKey(request: Request): string {
  const key = request.headers['idempotency-key'];
  if (!key) throw new Problem('missing-idempotency-key', 'Send a new Idempotency-Key for each new request');
  // Node joins a repeated header with commas, which would make a different key and so a second payment.
  if (key.includes(',') && request.headersDistinct['idempotency-key']?.length !== 1) {
    throw new Problem('invalid-request', 'Idempotency-Key: Must be sent only once');
  }
  return valid(IdempotencyKey, key, 'Idempotency-Key');
}

/** Gathers and validates everything that the endpoint takes. */
export async function readInput(endpoint: Endpoint, request: Request, response: Response): Promise<object> {
  const { method, params, fields, isKeyed } = endpoint;
  const isQuery = method === 'GET';
  if (endpoint.refusesFields) await refuseFields(request, response);
  const sent = fields && (isQuery ? request.query : await readBody(request, response));
  const input = fields ? valid(fields, sent, isQuery ? 'query' : 'body') : {};
  if (params) Object.assign(input, valid(params, request.params, 'path'));
  if (isKeyed) input.idempotencyKey = readKey(request);
  return input;
}

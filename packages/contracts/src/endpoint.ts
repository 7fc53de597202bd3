import { z } from 'zod';
import type { ProblemType } from './problems.ts';

/**
 * One request and its answer. The server's validation, the client's types and the OpenAPI document all come
 * from this. `Input` is flat: path parameters, the query or body, and `idempotencyKey` if it is keyed.
 */
export interface Endpoint<Input = never, Output = unknown> {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly path: string;
  readonly summary: string;
  readonly params: z.ZodObject | undefined;
  /** The query of a GET, and otherwise the JSON body. */
  readonly fields: z.ZodObject | undefined;
  /** Without `fields`, a body is ignored. This refuses one that has any, where ignoring them would move money. */
  readonly refusesFields?: boolean;
  /** Whether it requires the `Idempotency-Key` header. */
  readonly isKeyed: boolean;
  readonly output: z.ZodType<Output>;
  readonly status: 200 | 201 | 202;
  /** Tells an answer that is not final yet, which is sent as 202. */
  isUnfinished?(output: Output): boolean;
  /** The problems that are this endpoint's own answers, rather than failures to answer. */
  readonly problems: readonly ProblemType[];
  /** Never set. It carries the type of the input. */
  readonly input?: (input: Input) => void;
}

export type InputOf<E> = E extends Endpoint<infer Input> ? Input : never;

/** Any answer may say that it repeats an earlier one. On the wire that is the `Idempotent-Replayed` header. */
export type Replayable<Output> = Output & { isReplay?: boolean };

type Fields<Shape> = Shape extends z.ZodRawShape ? z.output<z.ZodObject<Shape>> : unknown;

export function endpoint<
  Output,
  Params extends z.ZodRawShape | undefined = undefined,
  Shape extends z.ZodRawShape | undefined = undefined,
  Keyed extends boolean = false,
>(
  route: `${Endpoint['method']} /${string}`,
  spec: {
    summary: string;
    params?: Params;
    fields?: Shape;
    refusesFields?: boolean;
    isKeyed?: Keyed;
    output: z.ZodType<Output>;
    status?: 201 | 202;
    isUnfinished?: (output: Output) => boolean;
    problems?: readonly ProblemType[];
  },
): Endpoint<
  Fields<Params> & Fields<Shape> & (Keyed extends true ? { idempotencyKey: string } : unknown),
  Output
> {
  const [method, path] = route.split(' ') as [Endpoint['method'], string];
  return {
    ...spec,
    method,
    path,
    params: spec.params && z.object(spec.params),
    // Strict, because a field that is silently ignored (`currency`, say) moves the wrong money.
    fields: spec.fields && z.strictObject(spec.fields),
    isKeyed: spec.isKeyed ?? false,
    status: spec.status ?? 200,
    problems: spec.problems ?? [],
  };
}

import type { ServerResponse } from 'node:http';
import type { Endpoint, Replayable } from '@bcps/contracts';
import type { BaggageKey } from '@bcps/deadline';
import type { Enforce, Operation, Policy } from '@bcps/defences';
import { sharing } from '../sharing.ts';

export interface Route {
  readonly endpoint: Endpoint;
  readonly handle: Operation<never, Replayable<object>>;
}

/** The response that a deadline's work is for. */
export const RESPONSE: BaggageKey<ServerResponse> = { name: 'response' };

/** Serves an endpoint. The handler sees only validated input, and throws a `Problem` to answer with one. */
export function route<Input, Output extends object>(
  endpoint: Endpoint<Input, Output>,
  handle: Operation<NoInfer<Input>, Replayable<NoInfer<Output>>>,
): Route {
  return { endpoint, handle };
}

/** As `route`, for several endpoints that go through one policy. */
export function lane(enforce: Enforce, policy: Policy): typeof route {
  const guard = sharing(enforce, policy);
  return (endpoint, handle) => route(endpoint, guard(handle));
}

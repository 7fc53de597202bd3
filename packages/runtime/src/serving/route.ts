import type { ServerResponse } from 'node:http';
import type { Endpoint, Replayable } from '@bcps/contracts';
import type { BaggageKey } from '@bcps/deadline';
import type { Operation } from '@bcps/defences';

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

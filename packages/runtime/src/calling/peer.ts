import type { Endpoint, Replayable } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import type { Operation } from '@bcps/defences';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { traceHeadersOf } from '../telemetry/tracing.ts';
import { Replicas } from './replicas.ts';
import { outputOf, requestOf } from './wire.ts';

/** Another service, over HTTP. It has no defences of its own: put each operation behind a policy. */
export class Peer {
  readonly #name: string;
  readonly #replicas: Replicas;
  readonly #telemetry: Telemetry | undefined;

  constructor(name: string, urls: readonly string[], telemetry?: Telemetry) {
    this.#name = name;
    this.#replicas = new Replicas(urls);
    this.#telemetry = telemetry;
  }

  /**
   * One attempt at an endpoint. It throws a `Problem` that the endpoint declares as it is, `DeadlineExceeded`
   * when the time is up, and `Unavailable` for everything else.
   */
  operation<Input, Output extends object>(
    endpoint: Endpoint<Input, Output>,
  ): Operation<Input, Replayable<Output>> {
    const attempt = async (deadline: Deadline, input: Input): Promise<Replayable<Output>> => {
      const reply = await this.#replicas.send(deadline, () => {
        const headers = Object.assign(deadline.toHeaders(), traceHeadersOf(deadline));
        return requestOf(endpoint, input as Record<string, unknown>, headers);
      });
      return outputOf(endpoint, reply);
    };
    return this.#telemetry?.observe(this.#name, `${endpoint.method} ${endpoint.path}`, attempt) ?? attempt;
  }

  close(): Promise<void> {
    return this.#replicas.close();
  }
}

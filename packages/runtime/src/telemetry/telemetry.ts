import type { IncomingMessage, ServerResponse } from 'node:http';
import { Problem } from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import { FAILURES, reasonOf, type Crossing, type Operation } from '@bcps/defences';
import type { Logger } from 'pino';
import { createLogger, TroubleLog } from './logs.ts';
import { Metrics } from './metrics.ts';
import { Spans } from './spans.ts';
import { BAGGAGE, SPAN, type Tracing } from './tracing.ts';

/** One request being served. */
export interface Visit {
  /** The request's deadline, now carrying its trace. */
  readonly deadline: Deadline;
  answered(output: { id?: unknown; status?: unknown; reason?: unknown }): void;
  failed(problem: Problem, cause: unknown): void;
}

const MAX_BAGGAGE_LENGTH = 1_024;

const traceOf = (deadline: Deadline): object => ({ traceId: deadline.carried(SPAN)?.spanContext().traceId });

/** A failure that we have a name for needs its cause in the log. Only a surprise needs its stack. */
function causeOf(error: unknown): object {
  const reason = error instanceof Problem ? error.type : reasonOf(error);
  return reason === 'unexpected' ? { reason, err: error } : { reason, cause: (error as Error).message };
}

/** Turns what a service does into logs, metrics and spans, so that its own code has none of them. */
export class Telemetry {
  readonly log: Logger;
  readonly metrics = new Metrics();
  readonly #trouble: TroubleLog;
  readonly #spans: Spans | undefined;

  constructor(service: string, logLevel: string, tracing?: Tracing) {
    this.log = createLogger(service, logLevel);
    this.#trouble = new TroubleLog(this.log);
    this.#spans = tracing && new Spans(tracing);
  }

  arrive(route: string, arrived: Deadline, { headers }: IncomingMessage, response: ServerResponse): Visit {
    const startMs = performance.now();
    const dueMs = startMs + arrived.remainingMs;
    const span = this.#spans?.ofRequest(route, arrived, headers);
    let deadline = span ? arrived.carrying(SPAN, span) : arrived;
    const { baggage } = headers;
    if (typeof baggage === 'string' && baggage.length <= MAX_BAGGAGE_LENGTH)
      deadline = deadline.carrying(BAGGAGE, baggage);

    let hungUpMs = Infinity;
    response.on('close', () => {
      hungUpMs = performance.now();
      if (span?.isRecording()) span.addEvent('caller-left');
    });

    const finish = (failure?: string): void => {
      const endMs = performance.now();
      const status = response.statusCode;
      const abandonedMs = endMs - Math.min(dueMs, hungUpMs);
      this.metrics.requests.record((endMs - startMs) / 1_000, { route, status });
      if (abandonedMs > 0) this.metrics.abandonedWork.add(abandonedMs / 1_000, { route });
      if (span) this.#spans?.end(span.setAttribute('http.response.status_code', status), failure);
      this.log.debug({ route, status, durationMs: endMs - startMs }, 'answered');
    };

    return {
      deadline,
      answered: (output) => {
        for (const key of span ? (['id', 'status', 'reason'] as const) : []) {
          if (typeof output[key] === 'string') span?.setAttribute(`bcps.answer.${key}`, output[key]);
        }
        finish();
      },
      failed: ({ type, document }, cause) => {
        finish(document.status >= 500 ? type : undefined);
        if (document.status < 500) return;
        // A refusal is a defence at work, and it has logged that already.
        const reason = reasonOf(cause);
        if (FAILURES[reason].isTransient && !FAILURES[reason].isRetried && reason !== 'deadline') return;
        const level = reason === 'deadline' ? 'warn' : 'error';
        this.#trouble.write(level, 'request failed', () => ({
          route,
          ...causeOf(cause),
          ...traceOf(deadline),
        }));
      },
    };
  }

  /** Times and traces each attempt at a dependency. */
  observe<Input, Output>(
    dependency: string,
    name: string,
    attempt: Operation<Input, Output>,
  ): Operation<Input, Output> {
    return async (deadline, input) => {
      const startMs = performance.now();
      const span = this.#spans?.ofAttempt(deadline, dependency, name);
      let failure: string | undefined;
      try {
        return await attempt(span ? deadline.carrying(SPAN, span) : deadline, input);
      } catch (error) {
        if (!(error instanceof Problem)) failure = reasonOf(error);
        throw error;
      } finally {
        const outcome = failure ?? 'answered';
        this.metrics.dependencies.record((performance.now() - startMs) / 1_000, { dependency, outcome });
        if (span) this.#spans?.end(span, failure);
      }
    };
  }

  /** Hears the defences of one crossing. While they are still coping it is a warning; giving up is an error. */
  listenerFor(crossing: string): Crossing['notify'] {
    return (deadline, event) => {
      this.metrics.count(crossing, event);
      this.#spans?.record(deadline, crossing, event);
      if (event.type === 'queued') return;
      const { type, ...details } = event;
      const level = type === 'gave-up' ? 'error' : 'warn';
      this.#trouble.write(level, type, () => ({ crossing, ...details, ...traceOf(deadline) }));
    };
  }

  /** Background work failed, and will be tried again. */
  willTryAgain(job: string, error: unknown): void {
    const level = FAILURES[reasonOf(error)].isTransient ? 'warn' : 'error';
    this.#trouble.write(level, 'will try again', () => ({ job, ...causeOf(error) }));
  }

  async close(): Promise<void> {
    await Promise.all([this.metrics.close(), this.#spans?.close()]);
  }
}

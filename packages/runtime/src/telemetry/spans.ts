import type { IncomingHttpHeaders } from 'node:http';
import type { Deadline } from '@bcps/deadline';
import type { DefenceEvent } from '@bcps/defences';
import { SpanKind, SpanStatusCode, type Attributes, type Span } from '@opentelemetry/api';
import { contextOf, remoteContextOf, SPAN, type Tracing } from './tracing.ts';

const timeLeft = ({ remainingMs }: Deadline): Attributes =>
  remainingMs === Infinity ? {} : { 'bcps.deadline.remaining_ms': Math.floor(remainingMs) };

/** The few explicit spans that tell a payment's story: each request, each attempt, each queue. */
export class Spans {
  readonly #tracing: Tracing;

  constructor(tracing: Tracing) {
    this.#tracing = tracing;
  }

  ofRequest(route: string, deadline: Deadline, headers: IncomingHttpHeaders): Span | undefined {
    if (!headers.traceparent && this.#tracing.startsTrace?.(route) === false) return undefined;
    const [method, path] = route.split(' ');
    const attributes = { 'http.request.method': method, 'http.route': path, ...timeLeft(deadline) };
    return this.#tracing.tracer.startSpan(
      route,
      { kind: SpanKind.SERVER, attributes },
      remoteContextOf(headers),
    );
  }

  ofAttempt(deadline: Deadline, dependency: string, name: string): Span | undefined {
    const parent = deadline.carried(SPAN);
    if (!parent) return undefined;
    const peer =
      dependency === 'postgres' ? { 'db.system.name': 'postgresql' } : { 'peer.service': dependency };
    const attributes = { ...peer, ...timeLeft(deadline) };
    return this.#tracing.tracer.startSpan(name, { kind: SpanKind.CLIENT, attributes }, contextOf(parent));
  }

  /** A wait becomes a span, so that it stands apart from the work. Whatever else a defence does is an event. */
  record(deadline: Deadline, crossing: string, event: DefenceEvent): void {
    const parent = deadline.carried(SPAN);
    if (!parent?.isRecording()) return;
    const { type, ...details } = event;
    const attributes = { crossing, ...details };
    if (event.type !== 'queued') return void parent.addEvent(type, attributes);

    const endTime = Date.now();
    const options = { attributes, startTime: endTime - event.waitedMs };
    const span = this.#tracing.tracer.startSpan(`queue ${event.defence}`, options, contextOf(parent));
    this.end(span, event.isAdmitted ? undefined : 'not-admitted', endTime);
  }

  end(span: Span, failure?: string, endTime?: number): void {
    if (failure)
      span.setAttribute('error.type', failure).setStatus({ code: SpanStatusCode.ERROR, message: failure });
    span.end(endTime);
    this.#tracing.onEnd?.(span);
  }

  close(): Promise<void> {
    return this.#tracing.close();
  }
}

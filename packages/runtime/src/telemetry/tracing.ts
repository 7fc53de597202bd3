import type { IncomingHttpHeaders } from 'node:http';
import type { BaggageKey, Deadline } from '@bcps/deadline';
import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  trace,
  type Context,
  type Span,
  type Tracer,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';

export interface Tracing {
  readonly tracer: Tracer;
  /** Whether a request that brings no trace starts one. By default it does. */
  startsTrace?(route: string): boolean;
  /** Sees each span once it has ended. */
  onEnd?(span: Span): void;
  close(): Promise<void>;
}

/**
 * The current span rides on the deadline, which is passed everywhere already. Async context would cost every
 * promise something, and queues and pools hand it to the wrong request.
 */
export const SPAN: BaggageKey<Span> = { name: 'span' };

/** The W3C `baggage` header, passed on as it came. */
export const BAGGAGE: BaggageKey<string> = { name: 'baggage' };

const propagator = new W3CTraceContextPropagator();

export const contextOf = (span: Span): Context => trace.setSpan(ROOT_CONTEXT, span);

export const remoteContextOf = (headers: IncomingHttpHeaders): Context =>
  propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);

export function traceHeadersOf(deadline: Deadline): Record<string, string> {
  const span = deadline.carried(SPAN);
  const baggage = deadline.carried(BAGGAGE);
  const headers = baggage ? { baggage } : {};
  if (span) propagator.inject(contextOf(span), headers, defaultTextMapSetter);
  return headers as Record<string, string>;
}

/** Exports traces if the standard variables ask for it. Otherwise the SDK is not even loaded. */
export async function tracingFromEnvironment(service: string): Promise<Tracing | undefined> {
  const { env } = process;
  const isAskedFor =
    env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_TRACES_EXPORTER;
  if (!isAskedFor) return undefined;

  const { NodeSDK } = await import('./node-sdk.ts');
  // Given no lists, the SDK would send metrics and logs to localhost:4318 as well.
  const sdk = new NodeSDK({ serviceName: service, metricReaders: [], logRecordProcessors: [] });
  sdk.start();
  return {
    tracer: trace.getTracer('bcps'),
    // A collector that is away must not turn a clean stop into a failed one.
    close: () => sdk.shutdown().catch(() => undefined),
  };
}

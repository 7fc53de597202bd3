import type { ServiceName } from '@bcps/contracts';
import { tracingFromEnvironment, type Tracing } from '@bcps/runtime';
import { SpanKind, type HrTime } from '@opentelemetry/api';
import { BasicTracerProvider, type ReadableSpan } from '@opentelemetry/sdk-trace-base';
import type { SpanRecord } from '../link-messages.ts';

/** At lesson rates every payment is traced. Past this, tracing would be what a benchmark measures. */
const MAX_TRACES_A_SECOND = 25;
const MAX_SPANS_A_REPORT = 500;

const msOf = ([seconds, nanoseconds]: HrTime): number => seconds * 1e3 + nanoseconds / 1e6;

function recordOf(service: ServiceName, span: ReadableSpan): SpanRecord {
  const { traceId, spanId } = span.spanContext();
  return {
    traceId,
    spanId,
    parentId: span.parentSpanContext?.spanId,
    service,
    name: span.name,
    kind: span.kind === SpanKind.SERVER ? 'server' : span.kind === SpanKind.CLIENT ? 'client' : 'queue',
    startMs: msOf(span.startTime),
    durationMs: msOf(span.duration),
    attributes: span.attributes,
    events: span.events.map(({ name, time, attributes = {} }) => ({ name, atMs: msOf(time), attributes })),
  };
}

function ownTracing(service: ServiceName): Tracing {
  const provider = new BasicTracerProvider();
  let second = 0;
  let traces = 0;
  return {
    tracer: provider.getTracer('bcps'),
    startsTrace(route) {
      if (service !== 'tpv-gateway' || route !== 'POST /payments') return false;
      const now = Math.floor(Date.now() / 1_000);
      if (now !== second) [second, traces] = [now, 0];
      return ++traces <= MAX_TRACES_A_SECOND;
    },
    close: () => provider.shutdown(),
  };
}

/** Gives the lab the service's real spans: those that go to OTLP if that is set up, and otherwise a sample. */
export async function tapSpans(
  service: ServiceName,
): Promise<{ tracing: Tracing; take: () => SpanRecord[] }> {
  const records: SpanRecord[] = [];
  const tracing = (await tracingFromEnvironment(service)) ?? ownTracing(service);
  return {
    tracing: {
      ...tracing,
      onEnd(span) {
        // A span that the sampler passed over has none of the fields to read.
        if ('ended' in span && records.length < MAX_SPANS_A_REPORT)
          records.push(recordOf(service, span as unknown as ReadableSpan));
      },
    },
    take: () => records.splice(0),
  };
}

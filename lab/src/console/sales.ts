import type { SpanRecord } from '../link-messages.ts';
import { Recent } from '../recent.ts';
import type { Sale, Waterfall } from './messages.ts';

const LISTED = 20;
const MAX_SPANS_A_TRACE = 120;

interface Trace {
  sale: Sale | undefined;
  readonly spans: SpanRecord[];
}

/** A payment whose trace the gateway began has no till of ours to say how it ended, so its span must. */
function saleOf({ traceId, startMs, durationMs, attributes, events }: SpanRecord): Sale {
  const leftAtMs = events.find(({ name }) => name === 'caller-left')?.atMs;
  const isLost = events.some((event) => event.attributes.fault === 'lost-reply');
  const status = attributes['bcps.answer.status'] as string | undefined;
  const outcome =
    leftAtMs !== undefined || isLost
      ? { status: 'failed', reason: 'silence' }
      : {
          status: status ?? 'failed',
          reason: status
            ? (attributes['bcps.answer.reason'] as string | undefined)
            : String(attributes['http.response.status_code']),
        };
  const waitedMs = leftAtMs === undefined ? durationMs : leftAtMs - startMs;
  return { id: traceId, isAnas: false, startMs, outcome: { ...outcome, durationMs: waitedMs, attempts: 1 } };
}

/** The latest traced payments of one bank, with the spans that its services reported for them. */
export class Sales {
  readonly #traces = new Recent<Trace>(500);
  /** Apart, so that a flood of shoppers cannot push out the payment that the room is talking about. */
  readonly #anas = new Recent<Trace>(50);
  readonly #listed: Trace[] = [];

  get latest(): Sale[] {
    return this.#listed.flatMap(({ sale }) => sale ?? []);
  }

  waterfallOf(id: string): Waterfall | undefined {
    return this.#find(id);
  }

  /** A sale is noted when it starts and again when it ends. It is listed once it has ended. */
  note(sale: Sale): void {
    const trace = this.#find(sale.id) ?? this.#open(sale.id, sale.isAnas);
    trace.sale = sale;
    if (sale.outcome && this.#listed.push(trace) > LISTED) this.#listed.shift();
  }

  add(spans: readonly SpanRecord[]): void {
    for (const span of spans) {
      const trace = this.#find(span.traceId) ?? this.#open(span.traceId, false);
      if (trace.spans.length < MAX_SPANS_A_TRACE) trace.spans.push(span);
      const isArrival = span.service === 'tpv-gateway' && span.kind === 'server';
      if (!trace.sale && isArrival && span.name === 'POST /payments') this.note(saleOf(span));
    }
  }

  #find(id: string): Trace | undefined {
    return this.#anas.get(id) ?? this.#traces.get(id);
  }

  #open(id: string, isAnas: boolean): Trace {
    const trace = { sale: undefined, spans: [] };
    (isAnas ? this.#anas : this.#traces).set(id, trace);
    return trace;
  }
}

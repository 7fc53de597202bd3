import { BREAKER_STATES, type DefenceEvent, type Guarded } from '@bcps/defences';
import { PrometheusExporter, PrometheusSerializer } from '@opentelemetry/exporter-prometheus';
import { MeterProvider } from '@opentelemetry/sdk-metrics';

/** The SDK's default buckets suit milliseconds. These are in seconds, and end past the terminal's patience. */
const advice = {
  explicitBucketBoundaries: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 10],
};

/** What `/metrics` shows. */
export class Metrics {
  // The service answers `/metrics` itself, so the exporter must not open its own port.
  readonly #reader = new PrometheusExporter({ preventServerStart: true });
  readonly #provider = new MeterProvider({ readers: [this.#reader] });
  readonly #meter = this.#provider.getMeter('bcps');
  readonly #crossings = new Map<string, Pick<Guarded<never, unknown>, 'gauges'>>();

  readonly requests = this.#meter.createHistogram('bcps_request_duration_seconds', {
    description: 'Time to answer, by route and status',
    advice,
  });
  readonly dependencies = this.#meter.createHistogram('bcps_dependency_duration_seconds', {
    description: 'Time taken by each attempt at a dependency, by outcome',
    advice,
  });
  readonly abandonedWork = this.#meter.createCounter('bcps_abandoned_work_seconds', {
    description: 'Time spent working for callers who had already left',
  });
  readonly #queueing = this.#meter.createHistogram('bcps_queue_duration_seconds', {
    description: 'Time spent waiting for a slot, by the calls that had to wait',
    advice,
  });
  readonly #retries = this.#meter.createCounter('bcps_retries', { description: 'Retries, by cause' });
  readonly #timeouts = this.#meter.createCounter('bcps_timeouts', { description: 'Attempts that timed out' });
  readonly #refusals = this.#meter.createCounter('bcps_refusals', {
    description: 'Calls that a defence refused',
  });
  readonly #fallbacks = this.#meter.createCounter('bcps_fallbacks', {
    description: 'Calls that ended as unknown',
  });

  constructor() {
    const slots = this.#meter.createObservableGauge('bcps_slots', {
      description: 'Slots: size, busy and queued',
    });
    const breakers = this.#meter.createObservableGauge('bcps_breaker_state', {
      description: '1 for its state',
    });
    this.#meter.addBatchObservableCallback(
      (result) => {
        for (const [crossing, guarded] of this.#crossings) {
          const { breaker, ...others } = guarded.gauges();
          BREAKER_STATES.forEach((state, index) => {
            if (breaker) result.observe(breakers, Number(breaker.state === index), { crossing, state });
          });
          for (const [defence, gauges] of Object.entries(others)) {
            for (const state of ['size', 'busy', 'queued']) {
              if (gauges[state] !== undefined)
                result.observe(slots, gauges[state], { crossing, defence, state });
            }
          }
        }
      },
      [slots, breakers],
    );
  }

  watch(crossing: string, guarded: Pick<Guarded<never, unknown>, 'gauges'>): void {
    this.#crossings.set(crossing, guarded);
  }

  count(crossing: string, event: DefenceEvent): void {
    switch (event.type) {
      case 'retrying':
        this.#retries.add(1, { crossing, cause: event.reason });
        break;
      case 'timed-out':
        this.#timeouts.add(1, { crossing });
        break;
      case 'refused':
        this.#refusals.add(1, { crossing, defence: event.defence, reason: event.reason });
        break;
      case 'fell-back':
        this.#fallbacks.add(1, { crossing, cause: event.reason });
        break;
      case 'queued':
        this.#queueing.record(event.waitedMs / 1_000, { crossing, defence: event.defence });
        break;
      case 'gave-up':
      case 'breaker-changed':
        break;
    }
  }

  async toPrometheus(): Promise<string> {
    const { resourceMetrics } = await this.#reader.collect();
    const [withoutTargetInfo, withoutScopeInfo] = [true, true];
    const serializer = new PrometheusSerializer('', false, undefined, withoutTargetInfo, withoutScopeInfo);
    return `${serializer.serialize(resourceMetrics).trimEnd()}\n`;
  }

  close(): Promise<void> {
    return this.#provider.shutdown();
  }
}

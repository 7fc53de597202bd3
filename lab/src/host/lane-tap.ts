import { Problem } from '@bcps/contracts';
import type { DefenceEvent, Layer } from '@bcps/defences';
import type { LaneReport } from '../link-messages.ts';

const MAX_SAMPLES = 200;

const empty = (): LaneReport => ({
  calls: 0,
  attempts: 0,
  failures: 0,
  latenciesMs: [],
  attemptsAtMs: [],
  events: {},
  gauges: {},
});

function nameOf(event: DefenceEvent): string {
  if (event.type === 'refused') return `refused.${event.defence}`;
  if (event.type === 'gave-up' && event.because === 'budget') return 'gave-up.budget';
  return event.type === 'breaker-changed' ? `breaker.${event.state}` : event.type;
}

/** Counts what goes into a policy, what comes out at its far end, and what its defences do in between. */
export class LaneTap {
  #report = empty();

  readonly outer: Layer = {
    call: async (deadline, input, next) => {
      const startMs = performance.now();
      this.#report.calls++;
      try {
        const output = await next(deadline, input);
        if ((output as { status?: string } | undefined)?.status === 'unknown') this.#report.failures++;
        return output;
      } catch (error) {
        if (!(error instanceof Problem) || error.document.status >= 429) this.#report.failures++;
        throw error;
      } finally {
        const { latenciesMs } = this.#report;
        if (latenciesMs.length < MAX_SAMPLES) latenciesMs.push(Math.round(performance.now() - startMs));
      }
    },
  };

  readonly inner: Layer = {
    call: (deadline, input, next) => {
      if (this.#report.attempts++ < MAX_SAMPLES) this.#report.attemptsAtMs.push(Date.now());
      return next(deadline, input);
    },
  };

  count(event: DefenceEvent): void {
    const name = nameOf(event);
    this.#report.events[name] = (this.#report.events[name] ?? 0) + 1;
  }

  take(gauges: LaneReport['gauges']): LaneReport {
    const report = { ...this.#report, gauges };
    this.#report = empty();
    return report;
  }
}

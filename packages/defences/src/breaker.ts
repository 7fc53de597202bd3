import { Deadline } from '@bcps/deadline';
import { Circuit, type CircuitNumbers } from './circuit.ts';
import type { Crossing, Defence, Layer } from './defence.ts';
import { define } from './define.ts';
import type { BreakerState } from './events.ts';
import { healthAfter, type Health } from './health.ts';
import { between, MAX_TIMER_MS, oneOf, whole } from './numbers.ts';
import { refusal } from './refusal.ts';

/** The `state` gauge is an index into this list. */
export const BREAKER_STATES = [
  'closed',
  'half-open',
  'open',
  'disabled',
  'forced-open',
] as const satisfies readonly BreakerState[];

export interface BreakerNumbers extends CircuitNumbers {
  /** An operator's override: `disabled` lets every call through, and `forced-open` none. */
  readonly mode: 'auto' | 'disabled' | 'forced-open';
}

/** Refuses calls at once while the dependency is unwell, and sends one probe at a time to see if it is back. */
export function breaker(numbers: Partial<BreakerNumbers> = {}): Defence<unknown, never, BreakerNumbers> {
  return define(numbers, {
    name: 'breaker',
    defaults: { mode: 'auto', windowMs: 10_000, minCalls: 10, failureRatio: 0.5, slowMs: 2000, openMs: 5000 },
    rules: {
      mode: oneOf(['auto', 'disabled', 'forced-open']),
      windowMs: between(10, MAX_TIMER_MS),
      minCalls: whole(1),
      failureRatio: between(0, 1),
      slowMs: between(1, MAX_TIMER_MS),
      openMs: between(1, MAX_TIMER_MS),
    },
    start: (crossing, { mode, ...rest }) =>
      mode === 'auto' ? automatic(crossing, rest) : overridden(crossing, mode, rest.openMs),
  });
}

const circuitOpen = (crossing: Crossing, deadline: Deadline, retryAfterMs: number): Error =>
  refusal(crossing, deadline, { defence: 'breaker', reason: 'circuit-open', retryAfterMs });

function automatic(crossing: Crossing, numbers: CircuitNumbers): Layer {
  // The call that brought a change about, so that the change shows in its trace. A timer's belongs to none.
  let cause = Deadline.endless;
  const circuit = new Circuit(numbers, (state) => crossing.notify(cause, { type: 'breaker-changed', state }));
  const isSlow = (startedAtMs: number): boolean => performance.now() - startedAtMs > numbers.slowMs;

  return {
    async call(deadline, input, next) {
      deadline.throwIfOver();
      const ticket = circuit.admit();
      if (ticket === undefined) throw circuitOpen(crossing, deadline, circuit.retryAfterMs);

      const startedAtMs = performance.now();
      let health: Health = 'unknown';
      try {
        const output = await next(deadline, input);
        health = isSlow(startedAtMs) ? 'unwell' : 'well';
        return output;
      } catch (error) {
        health = healthAfter(error, isSlow(startedAtMs));
        throw error;
      } finally {
        cause = deadline;
        circuit.report(ticket, health);
        cause = Deadline.endless;
      }
    },
    gauges: () => ({ state: BREAKER_STATES.indexOf(circuit.state) }),
    close: () => circuit.shutDown(),
  };
}

function overridden(crossing: Crossing, state: 'disabled' | 'forced-open', retryAfterMs: number): Layer {
  return {
    async call(deadline, input, next) {
      if (state === 'forced-open') throw circuitOpen(crossing, deadline, retryAfterMs);
      return await next(deadline, input);
    },
    gauges: () => ({ state: BREAKER_STATES.indexOf(state) }),
  };
}

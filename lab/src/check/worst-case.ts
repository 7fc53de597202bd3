import { backoff } from '@bcps/defences';
import type { Retry } from './calls.ts';

/** All the waits between the attempts of one call, when the jitter draws the longest each time. */
export function longestWaitsMs({ attempts, strategy, jitter, delay, maxDelay }: Retry): number {
  const nextMs = backoff({ strategy, jitter, delayMs: delay, maxDelayMs: maxDelay }, () => 1);
  return Array.from({ length: attempts - 1 }, nextMs).reduce((total, ms) => total + ms, 0);
}

/** How long a call takes when every attempt times out. */
export function worstCaseMs(timeoutMs: number | false, retry: Retry | false): number {
  if (timeoutMs === false) return Infinity;
  return retry ? retry.attempts * timeoutMs + longestWaitsMs(retry) : timeoutMs;
}

export const STRATEGIES = ['exponential', 'incremental', 'regular', 'immediate-once'] as const;
export const JITTERS = ['none', 'full', 'equal', 'decorrelated'] as const;

export type Strategy = (typeof STRATEGIES)[number];
export type Jitter = (typeof JITTERS)[number];

export interface BackoffNumbers {
  /** How the wait grows. `immediate-once` does not wait the first time, and is exponential after that. */
  readonly strategy: Strategy;
  /** How waits are spread, so that callers who failed together do not come back together. */
  readonly jitter: Jitter;
  /** The first wait, before jitter. */
  readonly delayMs: number;
  readonly maxDelayMs: number;
}

/** The wait before the nth retry, in multiples of `delayMs`. */
const GROWTH: Readonly<Record<Strategy, (retry: number) => number>> = {
  exponential: (retry) => 2 ** (retry - 1),
  incremental: (retry) => retry,
  regular: () => 1,
  'immediate-once': (retry) => (retry === 1 ? 0 : 2 ** (retry - 2)),
};

/** The waits of one call: each call of the result gives the next, in milliseconds. */
export function backoff(numbers: BackoffNumbers, random: () => number): () => number {
  const { strategy, jitter, delayMs, maxDelayMs } = numbers;
  const within = (lowMs: number, highMs: number): number => lowMs + random() * (highMs - lowMs);
  let retry = 0;
  let previousMs = delayMs;

  return () => {
    // The cap comes before the jitter. After it, every long wait would be exactly the cap: a herd again.
    const plainMs = Math.min(delayMs * GROWTH[strategy](++retry), maxDelayMs);
    if (plainMs === 0) return 0;
    switch (jitter) {
      case 'none':
        return plainMs;
      case 'full':
        return within(0, plainMs);
      case 'equal':
        return within(plainMs / 2, plainMs);
      case 'decorrelated':
        // It grows from the previous wait, in place of the strategy's own growth.
        previousMs = within(Math.min(delayMs, maxDelayMs), Math.min(previousMs * 3, maxDelayMs));
        return previousMs;
    }
  };
}

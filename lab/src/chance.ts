import { hash } from 'node:crypto';

/**
 * A number from 0 up to 1 that depends only on its arguments. Unlike a generator's next value, it does not
 * depend on what was drawn before, so two arms give the same payment the same luck however their calls interleave.
 */
export function draw(seed: number, ...labels: (string | number)[]): number {
  return parseInt(hash('sha1', `${seed}|${labels.join('|')}`).slice(0, 12), 16) / 2 ** 48;
}

/** A standard normal variate from two such numbers. */
export function normalFrom(first: number, second: number): number {
  return Math.sqrt(-2 * Math.log(1 - first)) * Math.cos(2 * Math.PI * second);
}

import type { Bench } from './check.ts';
import { failed, untested, type Outcome } from './outcome.ts';
import type { Call } from './stand-in.ts';
import type { Subject } from './subject.ts';

/** The pieces of work asked of the dependency's busiest URL. Calls that share a key are one piece. */
export function onwardWorkOf(calls: readonly Call[], subject: Subject): (string | Call)[] {
  const byUrl = new Map<string, Set<string | Call>>();
  // The other methods promise that a repeat is harmless.
  for (const call of calls.filter(({ method }) => method === 'POST' || method === 'PATCH')) {
    byUrl.set(call.url, (byUrl.get(call.url) ?? new Set<string | Call>()).add(subject.keyOf(call) ?? call));
  }
  return [...([...byUrl.values()].sort((a, b) => b.size - a.size)[0] ?? [])];
}

/** A service can keep one order for a key, and still charge its provider for every copy. */
export function withOnwardWork({ subject, standIn, usualOnwardWork }: Bench, outcome: Outcome): Outcome {
  const work = onwardWorkOf(standIn?.calls ?? [], subject);
  if (outcome.outcome === 'failed' || work.length <= usualOnwardWork) return outcome;
  const seen = `${outcome.seen} But the dependency was asked ${work.length} times`;
  return work.every((piece) => typeof piece === 'string')
    ? failed('A repeat reaches the dependency under a new key', `${seen}, under different keys.`)
    : untested(`${seen} with no key, which is safe only if that call is harmless to repeat.`);
}

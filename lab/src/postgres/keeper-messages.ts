import { UsageError } from '../usage-error.ts';
import { messageOf } from './errors.ts';
import type { EmbeddedPlan, LocalPlan } from './plan.ts';

export type KeeperPlan = LocalPlan | EmbeddedPlan;

/** There is no request to stop: closing the channel does that, and a launcher that dies closes it too. */
export type Request =
  | { readonly do: 'start'; readonly plan: KeeperPlan }
  | { readonly do: 'database'; readonly bank: string }
  | { readonly do: 'crash' };

/** The answer to `start`. Its paths let the launcher clean up for a keeper that is killed. */
export interface Started {
  readonly description: string;
  readonly directory: string;
  readonly temporaries: readonly string[];
}

/** An error in a form that can cross to another process or thread and still be told from a bug. */
export interface Failure {
  readonly message: string;
  readonly isUsageError: boolean;
}

export type Outcome = { readonly value: unknown } | { readonly failure: Failure };

export type Numbered<T> = T & { readonly id: number };

export async function outcomeOf(work: Promise<unknown>): Promise<Outcome> {
  try {
    return { value: await work };
  } catch (error) {
    return { failure: { message: messageOf(error), isUsageError: error instanceof UsageError } };
  }
}

export function valueOf(outcome: Outcome): unknown {
  if ('value' in outcome) return outcome.value;
  const { message, isUsageError } = outcome.failure;
  throw isUsageError ? new UsageError(message) : new Error(message);
}

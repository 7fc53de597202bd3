import type { Answer } from './client.ts';
import { counted, type Outcome } from './outcome.ts';
import type { StandIn } from './stand-in.ts';
import type { Subject } from './subject.ts';

export interface Bench {
  readonly subject: Subject;
  readonly standIn: StandIn | undefined;
  /** Whether two different requests got different answers. If not, equal answers prove nothing. */
  readonly isTelling: boolean;
  /** How many pieces of work one request asks of the dependency, when nothing is repeated. */
  readonly usualOnwardWork: number;
  /** How many effects each key has had, for the keys that the checks have sent more than once. */
  readonly effectsByCheck: Map<string, number>;
}

export interface Check {
  readonly id: string;
  /** The lesson that shows what the fault costs. */
  readonly lesson: string;
  readonly needs?: 'keyHeader' | 'deadlineHeader';
  run(bench: Bench): Outcome | Promise<Outcome>;
}

export const NO_STAND_IN = 'Give dependency.port, and point the service at it.';
export const NEVER_CALLED =
  'The stand-in was not called. Is the service pointed at it, and its breaker closed?';

/** It says nothing about the request itself: no answer, a redirect, or a service that is busy. */
export const isInconclusive = ({ status }: Answer): boolean =>
  status === 0 || (status >= 300 && status < 400) || status === 429 || status === 503;

export const withEffects = (effects: number | undefined): string =>
  effects === undefined ? '' : `, with ${counted(effects, 'effect')}`;

import { setTimeout as sleep } from 'node:timers/promises';
import { Deadline } from '@bcps/deadline';
import { formatMs } from '../formats.ts';
import { budgetMsOf, canSaySpent } from './budget-header.ts';
import { NEVER_CALLED, NO_STAND_IN, withEffects, type Check } from './check.ts';
import { isSuccess, type Answer } from './client.ts';
import type { ProbeFile } from './file.ts';
import { counted, failed, passed, untested, type Outcome } from './outcome.ts';
import { MAX_CALLS, type Call } from './stand-in.ts';

const spentBudget: Check = {
  id: 'spent-budget',
  lesson: 'orphaned-hold',
  needs: 'deadlineHeader',
  async run({ subject, standIn }) {
    if (!canSaySpent(String(subject.file.deadlineHeader)))
      return untested('In this header 0 means no limit, so it cannot carry a spent budget.');
    const calls = standIn?.behave('healthy') ?? [];
    const [answer, effects] = await subject.counting(() => subject.send({ budgetMs: 0 }));
    // Work may start behind the answer. Counting effects has waited for it already.
    if (standIn && effects === undefined) await sleep(subject.file.settle);
    const onward = standIn ? `, and made ${counted(calls.length, 'call')} to the dependency` : '';
    const seen = `A request with no time left got ${answer.summary}${withEffects(effects)}${onward}.`;
    if (isSuccess(answer) || effects || calls.length > 0)
      return failed('Work is started for a caller who has left', seen);
    if (answer.status === 500 && !standIn && effects === undefined)
      return untested(`${seen} Give effects to tell a refusal from a crash halfway.`);
    // A 503 is a common way to refuse it. A 429 is about something else.
    return answer.status < 400 || answer.status === 429 ? untested(seen) : passed(seen);
  },
};

const budgetPassedOn: Check = {
  id: 'budget-passed-on',
  lesson: 'orphaned-hold',
  needs: 'deadlineHeader',
  async run({ subject, standIn }) {
    if (!standIn) return untested(NO_STAND_IN);
    const { budget, deadlineHeader } = subject.file;
    const passedOn = async (budgetMs: number): Promise<[ms: number | undefined, Answer]> => {
      const calls = standIn.behave('healthy');
      const answer = await subject.send({ budgetMs });
      const budgetsMs = calls.map(({ headers }) => budgetMsOf(String(deadlineHeader), headers));
      return [calls.length > 0 ? Math.max(...budgetsMs) : undefined, answer];
    };
    const told = (givenMs: number, onwardMs: number): string =>
      `Given ${givenMs} ms, it told the dependency ${onwardMs === Infinity ? 'no budget' : `${Math.floor(onwardMs)} ms`}.`;

    const [firstMs] = await passedOn(budget);
    if (firstMs === undefined) return untested(NEVER_CALLED);
    const seen = told(budget, firstMs);
    if (firstMs === Infinity) return failed('The budget is not passed on', seen);
    if (firstMs >= budget) return failed('The budget does not shrink', seen);
    if (firstMs < 1) return failed('The dependency is told that no time is left', seen);

    // A fixed timeout that happens to be under the budget looks the same, until the budget goes below it.
    const lessMs = Math.max(1, Math.floor(firstMs * 0.8));
    const [secondMs, { status, summary }] = await passedOn(lessMs);
    if (secondMs === undefined) {
      const refusal = `${seen} Given ${lessMs} ms, it made no call and gave ${summary}.`;
      return status === 0 || status === 429 ? untested(refusal) : passed(refusal);
    }
    const both = `${seen} ${told(lessMs, secondMs)}`;
    return secondMs < lessMs ? passed(both) : failed("What is passed on ignores the caller's budget", both);
  },
};

const howMany = ({ length }: readonly Call[]): string =>
  `${length === MAX_CALLS ? 'at least ' : ''}${counted(length, 'call')}`;

function faultOfRetries(
  { dependency, keyHeader }: ProbeFile,
  calls: readonly Call[],
  seen: string,
): Outcome | undefined {
  if (dependency && calls.length > dependency.maxAttempts)
    return failed('Retries multiply the load', `${seen} maxAttempts is ${dependency.maxAttempts}.`);
  if (keyHeader && new Set(calls.map(({ headers }) => headers[keyHeader])).size > 1)
    return failed('Each retry carries a new key', seen);
  return undefined;
}

const retries: Check = {
  id: 'retries',
  lesson: 'retry-storm',
  async run({ subject, standIn }) {
    if (!standIn) return untested(NO_STAND_IN);
    const calls = standIn.behave('failing');
    const answer = await subject.send();
    await sleep(subject.file.settle);
    if (calls.length === 0) return untested(NEVER_CALLED);

    const seen = `With the dependency answering 503, one request made ${howMany(calls)} and got ${answer.summary}.`;
    const fault = faultOfRetries(subject.file, calls, seen);
    if (fault) return fault;
    return answer.status === 0 ? untested(`${seen} It may not have finished.`) : passed(seen);
  },
};

const slowDependency: Check = {
  id: 'slow-dependency',
  lesson: 'cascade',
  async run({ subject, standIn }) {
    if (!standIn) return untested(NO_STAND_IN);
    const { budget, grace } = subject.file;
    const calls = standIn.behave('silent');
    const startedAtMs = performance.now();
    // The probe stays connected for all of this time, since hanging up would end the wait for the service.
    const limit = Deadline.after(budget + grace);
    const answer = await subject.send({ budgetMs: budget, deadline: limit });
    const tookMs = performance.now() - startedAtMs;
    if (calls.length === 0) return untested(NEVER_CALLED);

    const given = `Given ${formatMs(budget)} and a dependency that never answers,`;
    if (answer.status === 0 && limit.isOver)
      return failed('It waits past the deadline', `${given} it was still waiting after ${formatMs(tookMs)}.`);
    const seen = `${given} it gave ${answer.summary} after ${formatMs(tookMs)}`;
    await sleep(limit.remainingMs);
    const open = calls.filter(({ isOpen }) => isOpen).length;
    if (open > 0)
      return failed('An abandoned call is left running', `${seen}, but left ${counted(open, 'call')} open.`);
    // Many clients retry a timeout and not a 503.
    const fault = faultOfRetries(subject.file, calls, `${seen}, and made ${howMany(calls)}.`);
    if (fault) return fault;
    return answer.status === 0 ? untested(`${seen}.`) : passed(`${seen}, and left no call open.`);
  },
};

/** The two that make the dependency fail come last, since they may open a breaker. */
export const DEADLINE_CHECKS = [spentBudget, budgetPassedOn, retries, slowDependency];

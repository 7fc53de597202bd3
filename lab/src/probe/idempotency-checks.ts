import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Cancellation, Deadline } from '@bcps/deadline';
import { isInconclusive, NEVER_CALLED, NO_STAND_IN, withEffects, type Bench, type Check } from './check.ts';
import { isSuccess, type Answer } from './client.ts';
import { withOnwardWork } from './onward-work.ts';
import { counted, failed, passed, untested, type Outcome } from './outcome.ts';
import type { Subject } from './subject.ts';

const COPIES = 5;
/** Before each repeat of a request that is not settled. About 8 s in all, for a sweeper to come by. */
const WAITS_MS = [250, 500, 1_000, 2_000, 4_000];

const CANNOT_TELL = 'Different requests get equal answers too, so give effects to tell.';
const NEEDS_EFFECTS = 'Give effects to tell whether the work was done twice.';

const isStillRunning = ({ status }: Answer): boolean => status === 409 || status === 425;
const listed = (answers: readonly Answer[]): string => answers.map(({ summary }) => summary).join(', ');

/** Sends the request as a patient caller would: again and again, until it is settled one way or the other. */
async function repeated(subject: Subject, key: string): Promise<Answer> {
  let answer = await subject.send({ key });
  for (const waitMs of WAITS_MS) {
    if (!isStillRunning(answer) && answer.status !== 429 && answer.status < 500) break;
    await sleep(waitMs);
    answer = await subject.send({ key });
  }
  return answer;
}

/** Judges the successful answers to copies of one request. */
function sameWork(bench: Bench, fault: string, seen: string, answers: Answer[], effects?: number): Outcome {
  const { subject, isTelling } = bench;
  const [first, ...others] = answers.map((answer) => subject.identityOf(answer));
  if (effects !== undefined && effects > 1) return failed(fault, `${seen}.`);
  if (others.some((other) => !isDeepStrictEqual(other, first))) {
    const hint = subject.file.idField ? '' : ' If a part of them may vary, name what must not with idField.';
    return failed('Copies of one request get different answers', `${seen}, and the answers differed.${hint}`);
  }
  if (effects === undefined ? isTelling : effects === 1) return passed(`${seen}, and the answers agreed.`);
  return untested(`${seen}. ${effects === undefined ? CANNOT_TELL : 'Exactly one was expected.'}`);
}

/** Judges the retry of a request whose answer the caller never read. */
function retried(answer: Answer, effects: number | undefined, seen: string, isDone: boolean): Outcome {
  if (effects !== undefined && effects > 1) return failed('A retry does the work again', seen);
  if (isInconclusive(answer)) return untested(seen);
  if (isStillRunning(answer) || answer.status >= 500)
    return failed('The key stays stuck', `${seen} It was repeated for about 8 s.`);
  if ((isDone || effects === 1) && !isSuccess(answer))
    return failed('A retry cannot learn that the work was done', seen);
  if (effects === undefined) return untested(`${seen} ${NEEDS_EFFECTS}`);
  return isDone && effects !== 1 ? untested(`${seen} Exactly one was expected.`) : passed(seen);
}

/** Counts the effects of all that is sent under one new key. */
async function underOneKey<Result>(
  { subject, effectsByCheck }: Bench,
  id: string,
  work: (key: string) => Promise<Result>,
): Promise<[Result, effects: number | undefined]> {
  const [result, effects] = await subject.counting(() => work(randomUUID()));
  if (effects !== undefined) effectsByCheck.set(id, effects);
  return [result, effects];
}

const keyed = (id: string, run: Check['run'], lesson = 'double-charge'): Check => ({
  id,
  lesson,
  needs: 'keyHeader',
  async run(bench) {
    const outcome = await run(bench);
    // A repeat that was turned away, by a rate limit say, had no chance of a second effect.
    if (outcome.outcome === 'untested' && (bench.effectsByCheck.get(id) ?? 0) <= 1)
      bench.effectsByCheck.delete(id);
    return outcome;
  },
});

/** For a check that sends nothing but copies of one request. */
const watchingOnward = (check: Check): Check => ({
  ...check,
  run: async (bench) => withOnwardWork(bench, await check.run(bench)),
});

const replay = keyed('replay', async (bench) => {
  const { subject } = bench;
  const [[first, second], effects] = await underOneKey(
    bench,
    'replay',
    async (key) => [await subject.send({ key }), await subject.send({ key })] as const,
  );
  const seen = `The same request twice got ${listed([first, second])}${withEffects(effects)}`;
  if (!isSuccess(first) || isInconclusive(second)) return untested(`${seen}.`);
  if (!isSuccess(second)) return failed('A replay is refused instead of answered', `${seen}.`);
  return sameWork(bench, 'A replay does the work again', seen, [first, second], effects);
});

const concurrent = keyed('concurrent', async (bench) => {
  bench.standIn?.behave('lingering');
  const [answers, effects] = await underOneKey(bench, 'concurrent', (key) =>
    Promise.all(Array.from({ length: COPIES }, () => bench.subject.send({ key }))),
  );
  answers.sort((one, other) => one.status - other.status);
  const seen = `${COPIES} copies at once got ${listed(answers)}${withEffects(effects)}`;
  const heard = answers.filter((answer) => !isInconclusive(answer));
  const successes = heard.filter(isSuccess);
  const outcome = sameWork(bench, 'Copies that overlap each do the work', seen, successes, effects);
  if (outcome.outcome === 'failed') return outcome;
  if (heard.some((answer) => !isSuccess(answer) && !isStillRunning(answer)))
    return failed('A copy that overlaps gets an error instead of 409', `${seen}.`);
  return successes.length === 0 || heard.length < 2 ? untested(`${seen}.`) : outcome;
});

const changedBody = keyed('changed-body', async (bench) => {
  const { subject } = bench;
  const body = subject.file.changedBody;
  if (body === undefined) return untested('Give changedBody: a valid body that asks for something else.');
  const [[first, second], effects] = await underOneKey(
    bench,
    'changed-body',
    async (key) => [await subject.send({ key }), await subject.send({ key, body })] as const,
  );
  const seen = `The sample, then another body under its key, got ${listed([first, second])}${withEffects(effects)}.`;
  if (!isSuccess(first) || isInconclusive(second)) return untested(seen);
  if (isSuccess(second)) return failed('A key is accepted for a different request', seen);
  if (second.status >= 500) return failed('A reused key gets a server error instead of 422', seen);
  if (effects !== undefined && effects > 1) return failed('A refused request has an effect', seen);

  // A body that is never accepted would be refused whatever the service does about keys.
  const alone = await subject.send({ body });
  if (isSuccess(alone)) return passed(seen);
  return untested(`changedBody got ${alone.summary} under a new key too. Give one that is valid.`);
});

const missingKey = keyed('missing-key', async ({ subject }) => {
  const [answer, effects] = await subject.counting(() => subject.send({ key: false }));
  const seen = `A request with no key got ${answer.summary}${withEffects(effects)}.`;
  if (isSuccess(answer) || effects) return failed('A request with no key is carried out', seen);
  if (isInconclusive(answer)) return untested(seen);
  return answer.status < 500
    ? passed(seen)
    : failed('A missing key gets a server error instead of 400', seen);
});

const droppedAnswer = keyed(
  'dropped-answer',
  async (bench) => {
    const { subject } = bench;
    const [[dropped, answer], effects] = await underOneKey(
      bench,
      'dropped-answer',
      async (key) => [await subject.send({ key, isDropped: true }), await repeated(subject, key)] as const,
    );
    if (!isSuccess(dropped)) return untested(`The first request got ${dropped.summary}.`);
    const seen = `The answer was dropped, and the retry got ${answer.summary}${withEffects(effects)}.`;
    return retried(answer, effects, seen, true);
  },
  'lost-answer',
);

const hangUp = keyed(
  'hang-up',
  async (bench) => {
    const { subject, standIn } = bench;
    if (!standIn) return untested(NO_STAND_IN);
    const called = new Cancellation();
    standIn.behave('lingering', () => called.cancel());
    const [answer, effects] = await underOneKey(bench, 'hang-up', async (key) => {
      const { budget, timeout } = subject.file;
      await subject.send({ key, budgetMs: budget, deadline: Deadline.after(timeout).cancelledBy(called) });
      return called.aborted ? repeated(subject, key) : undefined;
    });
    if (!answer) return untested(NEVER_CALLED);
    const seen = `The caller hung up halfway, and its retry got ${answer.summary}${withEffects(effects)}.`;
    return retried(answer, effects, seen, false);
  },
  'lost-answer',
);

const oneEffect = keyed('one-effect', ({ subject, effectsByCheck }) => {
  if (!subject.file.effects) return untested('Give effects: a URL that counts what the request does.');
  if (effectsByCheck.size === 0) return untested('No repeat of a key could be observed.');
  const extra = [...effectsByCheck].filter(([, effects]) => effects > 1);
  if (extra.length === 0)
    return passed(`None of ${counted(effectsByCheck.size, 'repeated key')} had more than one effect.`);
  const seen = extra.map(([id, effects]) => `${effects} in ${id}`).join(', ');
  return failed('One key has several effects', `Effects under one key: ${seen}.`);
});

export const IDEMPOTENCY_CHECKS = [
  watchingOnward(replay),
  watchingOnward(concurrent),
  changedBody,
  missingKey,
  watchingOnward(droppedAnswer),
  watchingOnward(hangUp),
  oneEffect,
];

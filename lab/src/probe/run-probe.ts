import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Bench } from './check.ts';
import { Client, isSuccess, shownUrl, type Answer } from './client.ts';
import { DEADLINE_CHECKS } from './deadline-checks.ts';
import { urlsOf, type ProbeFile } from './file.ts';
import { IDEMPOTENCY_CHECKS } from './idempotency-checks.ts';
import { valueOf } from './json.ts';
import { admit, type Resolve } from './loopback.ts';
import { onwardWorkOf } from './onward-work.ts';
import { counted, InvalidRun, untested, type Outcome } from './outcome.ts';
import { filled, filledBody } from './placeholders.ts';
import { serveStandIn, type StandIn } from './stand-in.ts';
import { Subject } from './subject.ts';

export type CheckResult = Outcome & { readonly id: string; readonly lesson: string };

export interface Report {
  readonly target: string;
  readonly verdict: 'held' | 'failed' | 'invalid';
  /** Why it is invalid. */
  readonly reason?: string;
  readonly requests: number;
  readonly checks: readonly CheckResult[];
}

export interface RunOptions {
  readonly allowedHosts?: readonly string[];
  readonly resolve?: Resolve;
  readonly onCheck?: (check: CheckResult) => void;
}

function accepted(answer: Answer, what: string): Answer {
  if (isSuccess(answer)) return answer;
  const isRedirect = answer.status >= 300 && answer.status < 400;
  const isUntrusted = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/.test(answer.summary);
  throw new InvalidRun(
    `${what} got ${answer.summary}.${isRedirect ? ' Redirects are not followed.' : ''}` +
      (isUntrusted ? " To trust its certificate, set NODE_EXTRA_CA_CERTS to the issuer's PEM file." : ''),
  );
}

/** Makes the setup requests, and returns the file with its placeholders filled in. */
async function setUp(file: ProbeFile, client: Client): Promise<ProbeFile> {
  const sources: Record<string, unknown> = { env: process.env };
  for (const [name, step] of Object.entries(file.setup)) {
    const answer = await client.send(filled(step, sources));
    sources[name] = valueOf(accepted(answer, `The setup request ${name}, to ${shownUrl(step.url)},`).body);
  }
  return {
    ...file,
    request: filled(file.request, sources),
    changedBody: filledBody(file.changedBody, sources) as ProbeFile['changedBody'],
    effects: file.effects && filled(file.effects, sources),
  };
}

/** A sample that is refused anyway, or a count that never moves, would pass checks that it had not met. */
async function calibrate(
  subject: Subject,
  standIn: StandIn | undefined,
  target: string,
): Promise<Pick<Bench, 'isTelling' | 'usualOnwardWork'>> {
  let usualOnwardWork = 1;
  async function identity(): Promise<unknown> {
    const key = randomUUID();
    const calls = standIn?.behave('healthy') ?? [];
    const found = subject.identityOf(accepted(await subject.send({ key }), `The sample request, ${target},`));
    usualOnwardWork = Math.max(usualOnwardWork, onwardWorkOf(calls, subject).length);
    // An echo of the key would agree between copies even if each of them did the work.
    return found === undefined ? undefined : JSON.parse(JSON.stringify(found).replaceAll(key, ''));
  }
  const [[first, second], effects] = await subject.counting(async () => [await identity(), await identity()]);
  if (first === undefined) throw new InvalidRun('The answer to the sample request does not have idField.');
  if (effects !== undefined && effects !== 2) {
    throw new InvalidRun(
      `Two separate requests had ${counted(effects, 'effect')}, not 2. ` +
        'Check effects.field, effects.step and settle, and that nothing else is changing the count.',
    );
  }
  return { isTelling: !isDeepStrictEqual(first, second), usualOnwardWork };
}

export async function runProbe(file: ProbeFile, options: RunOptions = {}): Promise<Report> {
  const client = new Client(
    await admit(urlsOf(file), options.allowedHosts ?? [], options.resolve),
    file.timeout,
  );
  const target = `${file.request.method} ${shownUrl(file.request.url)}`;
  const checks: CheckResult[] = [];
  const has = (outcome: Outcome['outcome']): boolean => checks.some((check) => check.outcome === outcome);

  const standIn = file.dependency && (await serveStandIn(file.dependency, client));
  try {
    const subject = new Subject(await setUp(file, client), client);
    const bench: Bench = {
      subject,
      standIn,
      effectsByCheck: new Map(),
      ...(await calibrate(subject, standIn, target)),
    };
    for (const check of [...IDEMPOTENCY_CHECKS, ...DEADLINE_CHECKS]) {
      const { id, lesson, needs } = check;
      standIn?.behave('healthy');
      const outcome = needs && !file[needs] ? untested(`${needs} is false.`) : await check.run(bench);
      const result = { id, ...outcome, lesson };
      checks.push(result);
      options.onCheck?.(result);
    }
    if (!has('failed') && !has('passed')) throw new InvalidRun('No check could be observed.');
    return { target, verdict: has('failed') ? 'failed' : 'held', requests: client.sent, checks };
  } catch (error) {
    if (!(error instanceof InvalidRun)) throw error;
    return { target, verdict: 'invalid', reason: error.message, requests: client.sent, checks };
  } finally {
    await standIn?.close();
  }
}

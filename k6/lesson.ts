// Runs lessons against a bank that is already up, with k6's thresholds as the verdict:
//
//   k6 run --no-usage-report -e LESSON=orphaned-hold,lost-answer k6/lesson.ts
//
// LAB_URL, BANK and SEED are optional. The lab plans each arm from the lesson's own file, and judges it.
import { check } from 'k6';
import { Counter } from 'k6/metrics';
import type { Options } from 'k6/options';
import { k6Wire } from './lib/k6-wire.ts';
import { play, type Plan } from './lib/play.ts';
import { ask } from './lib/wire.ts';

const {
  LAB_URL = 'http://127.0.0.1:4700',
  BANK = 'main',
  LESSON = 'cascade,orphaned-hold',
  SEED = '1',
  RUN,
} = __ENV;

const finished = new Counter('runs_finished');

export const options: Options = {
  // One VU sends every request asynchronously, because k6's arrival-rate executors cannot replay seeded arrivals.
  scenarios: { lessons: { executor: 'shared-iterations', vus: 1, iterations: 1, maxDuration: '1h' } },
  // `checks` alone would pass if an error ended the script before the first check.
  thresholds: { checks: ['rate==1'], runs_finished: ['count==1'] },
};

async function playAndCheck(title: string, plan: Plan): Promise<void> {
  const { name, checks, invalidBecause } = await play(k6Wire, LAB_URL, plan);
  const arm = `${title} / ${name}`;
  check(null, {
    [`${arm}: the run is valid ${invalidBecause.join('; ')}`.trim()]: () => invalidBecause.length === 0,
  });
  for (const { measure, expected, actual, isMet } of checks) {
    check(null, { [`${arm}: ${measure} is ${String(actual)}, expected ${expected}`]: () => isMet });
  }
}

async function playLesson(lesson: string): Promise<void> {
  const { arms } = await ask<{ arms: { name: string }[] }>(k6Wire, 'GET', `${LAB_URL}/api/lessons/${lesson}`);
  for (const { name } of arms) {
    const request = { lesson, arm: name, seed: Number(SEED) };
    await playAndCheck(lesson, await ask(k6Wire, 'POST', `${LAB_URL}/api/banks/${BANK}/runs`, request));
  }
}

export default async function (): Promise<void> {
  finished.add(0);
  // `bcps run` prepares each arm itself, on a bank of its own, and passes the run's id.
  if (RUN) await playAndCheck('arm', await ask(k6Wire, 'GET', `${LAB_URL}/api/runs/${RUN}/plan`));
  else for (const lesson of LESSON.split(',')) await playLesson(lesson.trim());
  finished.add(1);
}

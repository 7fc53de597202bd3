import xml from 'xmlbuilder';
import type { LessonResult } from '../lessons/run-lesson.ts';
import { describeCheck, type RunRecord } from './run-record.ts';

interface Case {
  readonly name: string;
  readonly outcome: 'passed' | 'failure' | 'error' | 'skipped';
  readonly message: string;
}

/** A check of an invalid arm proves nothing either way, so it is skipped, and the arm's validity is an error. */
function casesOf({ arms, errors }: LessonResult): Case[] {
  const judged = arms.flatMap(({ name, verdict, invalidBecause, checks }): Case[] => [
    {
      name: `${name}: the run is valid`,
      outcome: verdict === 'invalid' ? 'error' : 'passed',
      message: invalidBecause.join('; '),
    },
    ...checks.map((check): Case => ({
      name: `${name}: ${check.measure} is ${check.expected}`,
      outcome: verdict === 'invalid' ? 'skipped' : check.isMet ? 'passed' : 'failure',
      message: describeCheck(check),
    })),
  ]);
  const unfinished = errors.map((message, index): Case => ({
    name: `unfinished arm ${index + 1}`,
    outcome: 'error',
    message,
  }));
  return [...judged, ...unfinished];
}

function totalsOf(lessons: readonly LessonResult[]): Record<string, number> {
  const cases = lessons.flatMap(casesOf);
  const count = (outcome: Case['outcome']): number => cases.filter((each) => each.outcome === outcome).length;
  return {
    tests: cases.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
    time: lessons.reduce((total, { durationMs }) => total + durationMs, 0) / 1_000,
  };
}

/** A suite for each lesson, and a case for each check. */
export function junitOf({ startedAt, seed, versions, lessons }: RunRecord): string {
  const root = xml
    .create('testsuites', { encoding: 'UTF-8', invalidCharReplacement: '\uFFFD' })
    .att({ name: 'BCPS Bank', timestamp: startedAt, ...totalsOf(lessons) });
  for (const lesson of lessons) {
    const suite = root.ele('testsuite', { name: lesson.id, ...totalsOf([lesson]) });
    const properties = suite.ele('properties');
    for (const [name, value] of Object.entries({ title: lesson.title, seed, ...versions })) {
      properties.ele('property', { name, value });
    }
    for (const { name, outcome, message } of casesOf(lesson)) {
      const element = suite.ele('testcase', { classname: lesson.id, name });
      if (outcome !== 'passed') element.ele(outcome, { message }, message);
      else if (message) element.ele('system-out', {}, message);
    }
  }
  return `${root.end({ pretty: true })}\n`;
}

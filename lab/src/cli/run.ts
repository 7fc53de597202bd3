import { availableParallelism } from 'node:os';
import { LabClient } from '../lab-client.ts';
import { launch } from '../launcher/launch.ts';
import { findLesson, LESSON_IDS } from '../lessons/catalogue.ts';
import { chooseDriver, type Driver } from '../lessons/drivers.ts';
import { worstOf } from '../lessons/judge.ts';
import { runLesson, type LessonResult, type Stage } from '../lessons/run-lesson.ts';
import type { Lesson } from '../lessons/schema.ts';
import { openReportDirectory } from '../reports/directory.ts';
import { UsageError } from '../usage-error.ts';
import { productVersion } from '../version.ts';
import { comparisonOf } from './comparison.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { interruption } from './interruption.ts';
import { colours, mention, paragraph, plain, print, printJson } from './output.ts';
import { progressDisplay } from './progress.ts';

export interface RunOptions {
  readonly all?: boolean;
  readonly driver?: Driver['name'];
  readonly lab?: string;
  readonly seed: number;
  readonly out?: string;
  readonly json?: boolean;
}

interface Venue extends Pick<Stage, 'lab' | 'banks'> {
  readonly description: string;
  close(): Promise<void>;
}

/** A bank for each arm, thrown away afterwards. */
async function ownVenue(lessons: readonly Lesson[]): Promise<Venue> {
  const banks = Array.from(
    { length: Math.max(...lessons.map(({ arms }) => arms.length)) },
    (_, index) => `arm-${index + 1}`,
  );
  mention(`Starting Postgres and ${banks.length} banks of four services each…`);
  const launched = await launch({ port: 0, banks });
  const lab = new LabClient(launched.url);
  return {
    lab,
    banks,
    description: launched.postgres.description,
    close: () => lab.close().then(() => launched.stop()),
  };
}

async function borrowedVenue(url: string): Promise<Venue> {
  const lab = new LabClient(url);
  const { banks } = await lab.ask<{ banks: { name: string; isReady: boolean }[] }>('GET', '/api/banks');
  const ready = banks.filter(({ isReady }) => isReady).map(({ name }) => name);
  if (ready.length === 0) throw new UsageError(`No bank at ${lab.url} has all of its services running`);
  return { lab, banks: ready, description: `the lab at ${lab.url}`, close: () => lab.close() };
}

/** Every call and sample would bury the verdicts. `--out` has them. */
const summaryOf = ({ rows, ...lesson }: LessonResult): object => ({
  ...lesson,
  arms: lesson.arms.map(({ calls, samples, ...arm }) => arm),
});

export async function run(names: readonly string[], options: RunOptions): Promise<number> {
  const chosen = options.all ? [...new Set([...LESSON_IDS, ...names])] : names;
  if (chosen.length === 0)
    throw new UsageError(`Name a lesson or a file, or pass --all. There are: ${LESSON_IDS.join(', ')}`);
  const lessons = await Promise.all(chosen.map(findLesson));
  const driver = await chooseDriver(options.driver);
  const writeReports = options.out === undefined ? undefined : await openReportDirectory(options.out);
  const startedAt = new Date().toISOString();
  const say = options.json ? mention : print;
  const signal = interruption();

  const venue = await (options.lab === undefined ? ownVenue(lessons) : borrowedVenue(options.lab));
  const results: LessonResult[] = [];
  try {
    say(`Running on ${venue.description}, with ${driver.description}, seed ${options.seed}.`);
    for (const lesson of lessons) {
      say(`\n${colours.bold(`${lesson.id}: ${plain(lesson.title)}`)}\n${paragraph(lesson.question)}\n`);
      const { update, clear } = progressDisplay(lesson.arms);
      const result = await runLesson(
        { ...venue, driver, seed: options.seed, signal, onProgress: update },
        lesson,
      );
      clear();
      if (signal.aborted) return EXIT_STATUS.interrupted;
      say(comparisonOf(result));
      results.push(result);
    }
  } finally {
    await venue.close();
  }

  const held = results.filter(({ verdict }) => verdict === 'held').length;
  if (results.length > 1) say(`\n${held} of ${results.length} lessons held.`);
  if (options.json) printJson({ driver: driver.name, seed: options.seed, lessons: results.map(summaryOf) });
  if (writeReports) {
    const versions = {
      bcps: productVersion(),
      node: process.versions.node,
      system: `${process.platform} ${process.arch}, ${availableParallelism()} cores`,
      driver: driver.description,
      bank: venue.description,
    };
    const record = { startedAt, seed: options.seed, driver: driver.name, versions, lessons: results };
    say(`\nWrote ${(await writeReports(record)).join(', ')}`);
  }
  return EXIT_STATUS[worstOf(results.map(({ verdict }) => verdict))];
}

import { Mistakes, type Path } from '../files/mistakes.ts';
import { readYamlFile } from '../files/yaml-file.ts';
import { interpretLesson, settingsOf, timelineOf } from '../lessons/interpret.ts';
import type { Arm, Lesson } from '../lessons/schema.ts';
import { applyPatch, isTree } from '../settings/patch.ts';
import { PRESETS } from '../settings/presets.ts';
import type { Settings } from '../settings/schema.ts';
import { sum } from '../statistics.ts';
import type { Finding } from './finding.ts';
import { findingsOf } from './findings.ts';

export interface Checked {
  /** The arm's name, in a lesson. */
  readonly arm?: string;
  readonly settings: Settings;
  readonly rate: number;
  readonly findings: readonly (Finding & { readonly line: number })[];
}

type LineOf = (path: Path) => number;

/** A patch, and where it stands in the file. */
interface Source {
  readonly path: Path;
  readonly patch: unknown;
}

function depthWritten(patch: unknown, [key, ...rest]: readonly string[]): number {
  return key !== undefined && isTree(patch) && key in patch ? 1 + depthWritten(patch[key], rest) : 0;
}

/** The patch that writes most of the key, the first of them on a tie. Failing that, the preset that it came from. */
function lineFor(key: string, sources: readonly Source[], lineOf: LineOf): number {
  const keys = key.split('.');
  const [written] = [keys, ['preset']].flatMap((path) =>
    sources
      .filter(({ patch }) => depthWritten(patch, path) > 0)
      .sort((a, b) => depthWritten(b.patch, path) - depthWritten(a.patch, path))
      .map((source) => [...source.path, ...path]),
  );
  return lineOf(written ?? sources[0]?.path ?? []);
}

const located = (
  findings: readonly Finding[],
  sources: readonly Source[],
  lineOf: LineOf,
): Checked['findings'] =>
  findings.map((finding) => ({ ...finding, line: lineFor(finding.key, sources, lineOf) }));

/** The most payments a second that its steady streams send at any one time. Nothing, if it has only bursts. */
function peakRateOf({ traffic }: Lesson): number | undefined {
  const steady = traffic.filter(({ does, rate }) => does === 'pay' && rate);
  const rateAt = (atMs: number): number =>
    sum(steady.map(({ from = 0, until = 0, rate = 0 }) => (from <= atMs && atMs < until ? rate : 0)));
  return Math.max(0, ...steady.map(({ from = 0 }) => rateAt(from))) || undefined;
}

/** An arm is checked as it starts, and again after each step of the timeline. */
function checkArm(lesson: Lesson, arm: Arm, lineOf: LineOf, askedRate?: number): Checked {
  const settings = settingsOf(lesson, arm);
  const rate = askedRate ?? peakRateOf(lesson) ?? settings.sizedFor.rate;
  let current = settings;
  const findings = [
    settings,
    ...timelineOf(lesson, arm).map(({ set }) => (current = applyPatch(current, set))),
  ]
    .flatMap((each) => findingsOf(each, rate))
    .filter(
      (one, index, all) => all.findIndex(({ rule, key }) => rule === one.rule && key === one.key) === index,
    );
  const sources = [
    { path: ['arms', lesson.arms.indexOf(arm), 'settings'], patch: arm.settings },
    { path: ['settings'], patch: lesson.settings },
  ];
  return { arm: arm.name, settings, rate, findings: located(findings, sources, lineOf) };
}

/** One result for a settings file, and one for each arm of a lesson. */
export function checkFile(file: string, askedRate?: number): Promise<Checked[]> {
  return readYamlFile(file, (value, lineOf) => {
    if (isTree(value) && 'arms' in value) {
      const lesson = interpretLesson(value);
      return lesson.arms.map((arm) => checkArm(lesson, arm, lineOf, askedRate));
    }
    // As a patch it would be the safe preset, and a file that a failed step left empty would pass.
    if (value === null) throw new Mistakes([{ path: [], message: 'There are no settings in it' }]);
    const settings = applyPatch(PRESETS.safe, value);
    const rate = askedRate ?? settings.sizedFor.rate;
    return [
      { settings, rate, findings: located(findingsOf(settings, rate), [{ path: [], patch: value }], lineOf) },
    ];
  });
}

import { readProbeFile } from '../probe/file.ts';
import { runProbe, type CheckResult, type Report } from '../probe/run-probe.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { colours, paragraph, plain, print, printJson } from './output.ts';

export interface ProbeOptions {
  readonly allowHost?: readonly string[];
  readonly json?: boolean;
}

const MARKS = {
  passed: colours.green('passed  '),
  failed: colours.red('FAILED  '),
  untested: colours.yellow('untested'),
};

function linesOf(check: CheckResult): string {
  const indented = (text: string): string => paragraph(text).replace(/^/gm, ' '.repeat(10));
  const heading = `  ${MARKS[check.outcome]}  ${colours.bold(check.id)}`;
  if (check.outcome !== 'failed') return `${heading}\n${indented(check.seen)}`;
  return [
    `${heading}: ${check.fault}`,
    indented(check.seen),
    indented(`Lesson: bcps run ${check.lesson}`),
  ].join('\n');
}

function summaryOf({ checks, requests, target, reason }: Report): string {
  if (reason !== undefined) return `This run proves nothing. ${plain(reason)}`;
  const tally = Object.keys(MARKS).map(
    (outcome) => `${checks.filter((check) => check.outcome === outcome).length} ${outcome}`,
  );
  return `${target}: ${tally.join(', ')}, in ${requests} requests.`;
}

export async function probe(file: string, options: ProbeOptions): Promise<number> {
  const report = await runProbe(await readProbeFile(file), {
    allowedHosts: options.allowHost ?? [],
    onCheck(check) {
      if (!options.json) print(linesOf(check));
    },
  });
  if (options.json) printJson(report);
  else print(`${report.checks.length > 0 ? '\n' : ''}${summaryOf(report)}`);
  return EXIT_STATUS[report.verdict];
}

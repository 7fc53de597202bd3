import { readSettingsFile } from '../settings/file.ts';
import { openBench, type Bench } from '../tune/bench.ts';
import { nameOf } from '../tune/candidate.ts';
import { confirm } from '../tune/confirm.ts';
import { decisionsOf } from '../tune/decisions.ts';
import { bulkheadsOf, pairsOf } from '../tune/grid.ts';
import { trialCounter } from '../tune/progress.ts';
import {
  caveatAbout,
  introductionTo,
  reportOnConfirmation,
  reportOnDecisions,
  reportOnSweep,
} from '../tune/report.ts';
import { readRequest, type Request } from '../tune/request.ts';
import { obstacleTo, sweep } from '../tune/sweep.ts';
import { timeOperations, type Run } from '../tune/trials.ts';
import { ensureWritable, tunedFileFor, tunedText, writeTuned } from '../tune/tuned-file.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { interruption } from './interruption.ts';
import { mention, paragraph, plain, print, printJson } from './output.ts';

export interface TuneOptions {
  readonly out?: string;
  readonly force?: boolean;
  readonly plan?: boolean;
  readonly banks: number;
  readonly seed: number;
  readonly json?: boolean;
}

/** The most that follow the pairs: the written settings, two edges, two outside, and the timings. */
const CONFIRMING_TRIALS = 10;

function showPlan(request: Request, { json }: TuneOptions): number {
  const [pairs, bulkheads] = [pairsOf(request), bulkheadsOf(request)];
  if (json) printJson({ request, pairs, bulkheads });
  else {
    const tried = `It would try ${pairs.map(nameOf).join(', ') || 'no timeout'}; and bulkheads of ${bulkheads.join(', ')} slots.`;
    print(`${introductionTo(request)}\n\n${paragraph(tried)}`);
  }
  return EXIT_STATUS.held;
}

async function measure(bench: Bench, request: Request, out: string, options: TuneOptions): Promise<number> {
  const { seed, json, force = false } = options;
  const counter = trialCounter(
    2 * (pairsOf(request).length + bulkheadsOf(request).length) - 1 + CONFIRMING_TRIALS,
  );
  const runWith =
    (seed: number): Run =>
    (trial) =>
      counter.count(bench.run(trial, seed));
  const say = (text: string): void => {
    counter.clear();
    if (!json) print(`\n${text}`);
  };

  try {
    const swept = await sweep(runWith(seed), request);
    say(reportOnSweep(request, swept));
    if (!swept.window) {
      const decisions = decisionsOf(request);
      say(reportOnDecisions(decisions));
      if (json)
        printJson({
          verdict: 'failed',
          request,
          ...swept,
          window: null,
          obstacle: obstacleTo(request, swept),
          decisions,
        });
      return EXIT_STATUS.failed;
    }

    await writeTuned(out, tunedText(request, swept.window.chosen), force);
    const written = await readSettingsFile(out);
    const confirmations = await confirm(runWith(seed + 1), request, swept.window, written);
    // Last and alone, so that the other banks' work is not in the times.
    const decisions = decisionsOf(
      request,
      written,
      await timeOperations(runWith(seed + 1), request, written),
    );
    const verdict = confirmations.every(({ agrees }) => agrees) ? 'held' : 'failed';
    say(reportOnConfirmation(confirmations));
    say(reportOnDecisions(decisions));
    say(
      verdict === 'held'
        ? `Wrote ${plain(out)}. It passes bcps check, and the fresh run confirms it.`
        : `Wrote ${plain(out)}, but the fresh run disagrees with the sweep. Do not rely on it: tune again on a quieter machine, or with more sweep.payments.`,
    );
    const caveat = caveatAbout(request, swept.window.chosen);
    if (caveat) say(paragraph(caveat));
    if (json) printJson({ verdict, request, ...swept, written: out, caveat, confirmations, decisions });
    return EXIT_STATUS[verdict];
  } finally {
    counter.stop();
  }
}

export async function tune(file: string, options: TuneOptions): Promise<number> {
  const out = options.out ?? tunedFileFor(file);
  if (!options.plan) await ensureWritable(out, file, options.force ?? false);
  const request = await readRequest(file);
  if (options.plan) return showPlan(request, options);

  (options.json ? mention : print)(introductionTo(request));
  const signal = interruption();
  mention(`\nStarting Postgres and ${options.banks} throwaway banks…`);
  const bench = await openBench(options.banks, signal);
  try {
    return await measure(bench, request, out, options);
  } catch (error) {
    if (signal.aborted) return 130;
    throw error;
  } finally {
    await bench.close();
  }
}

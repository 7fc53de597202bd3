import { mention } from '../cli/output.ts';

export interface TrialCounter {
  count<Result>(trial: Promise<Result>): Promise<Result>;
  /** Takes the line off the terminal, so that something else can be printed. */
  clear(): void;
  stop(): void;
}

const BAR_WIDTH = 20;

/** One line, redrawn in place on a terminal, and printed now and then anywhere else. */
export function trialCounter(atMost: number): TrialCounter {
  const { stderr } = process;
  const startMs = Date.now();
  let done = 0;

  function clear(): void {
    if (!stderr.isTTY) return;
    stderr.cursorTo(0);
    stderr.clearLine(0);
  }

  function draw(): void {
    const bar = '█'.repeat(Math.round((BAR_WIDTH * done) / atMost)).padEnd(BAR_WIDTH, '░');
    const line = `  ${bar} ${done} of up to ${atMost} trials, ${Math.round((Date.now() - startMs) / 1_000)} s`;
    clear();
    if (stderr.isTTY) stderr.write(line);
    else mention(line);
  }

  const ticking = setInterval(draw, stderr.isTTY ? 500 : 10_000);
  return {
    count: (trial) => trial.finally(() => done++),
    clear,
    stop() {
      clearInterval(ticking);
      clear();
    },
  };
}

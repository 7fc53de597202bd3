import type { Progress } from '../lessons/arm-run.ts';
import type { Arm } from '../lessons/schema.ts';
import { mention, plain } from './output.ts';

const BAR_WIDTH = 20;
const PLAIN_EVERY_MS = 10_000;

function lineOf(arm: Arm, { phase, answered, planned, slots }: Progress): string {
  const filled = Math.round((BAR_WIDTH * answered) / Math.max(planned, 1));
  const bar = '█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled);
  const busy = `${slots.working + slots.abandoned}/${slots.size} slots busy, ${slots.queued} queued`;
  return `  ${plain(arm.label ?? arm.name).padEnd(22)} ${bar} ${phase === 'playing' ? busy : phase}`;
}

/** A line for each arm in the lesson's order, redrawn in place on a terminal, and printed now and then anywhere else. */
export function progressDisplay(arms: readonly Arm[]): {
  update: (arm: Arm, progress: Progress) => void;
  clear: () => void;
} {
  const { stderr } = process;
  const lines = new Map<Arm, string>();
  let drawn = 0;
  let printedAtMs = Date.now();

  function clear(): void {
    if (drawn === 0) return;
    stderr.moveCursor(0, -drawn);
    stderr.clearScreenDown();
    drawn = 0;
  }

  function update(arm: Arm, progress: Progress): void {
    lines.set(arm, lineOf(arm, progress));
    if (!stderr.isTTY && Date.now() - printedAtMs < PLAIN_EVERY_MS) return;
    clear();
    // A line that wrapped would not be wholly cleared.
    mention(
      arms
        .flatMap((each) => lines.get(each) ?? [])
        .map((line) => (stderr.columns ? line.slice(0, stderr.columns - 1) : line))
        .join('\n'),
    );
    if (stderr.isTTY) drawn = lines.size;
    printedAtMs = Date.now();
  }
  return { update, clear };
}

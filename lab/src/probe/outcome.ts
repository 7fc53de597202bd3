/** `seen` holds statuses, counts and times. It never holds a body or a header, which may echo a secret. */
export type Outcome =
  | { readonly outcome: 'passed' | 'untested'; readonly seen: string }
  | { readonly outcome: 'failed'; readonly fault: string; readonly seen: string };

export const passed = (seen: string): Outcome => ({ outcome: 'passed', seen });
export const untested = (seen: string): Outcome => ({ outcome: 'untested', seen });
export const failed = (fault: string, seen: string): Outcome => ({ outcome: 'failed', fault, seen });

/** Nothing further could be believed, so the run stops. */
export class InvalidRun extends Error {
  override readonly name = 'InvalidRun';
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export interface Wording {
  readonly arithmetic: string;
  readonly suggestion: string;
}

export interface Finding extends Wording {
  readonly rule: string;
  /** The setting to change, as a dotted key. */
  readonly key: string;
  /** An error does harm under the numbers given. A warning is a defence that is missing or could be better. */
  readonly severity: 'error' | 'warning';
  /** The id of the lesson that shows the harm. */
  readonly lesson: string;
  readonly es: Wording;
}

type Words = readonly [arithmetic: string, suggestion: string];

export const figure = (value: number): string => String(Number(value.toFixed(2)));
export const time = (ms: number): string =>
  ms < 1_000 ? `${ms < 1 ? figure(ms) : Math.round(ms)} ms` : `${figure(ms / 1_000)} s`;
export const percent = (share: number): string => `${figure(share * 100)}%`;

const withDecimalCommas = (text: string): string => text.replace(/(?<=\d)\.(?=\d)/g, ',');

const finding =
  (severity: Finding['severity']) =>
  (rule: string, key: string, lesson: string, { en, es }: { en: Words; es: Words }): Finding => ({
    rule,
    key,
    severity,
    arithmetic: en[0],
    suggestion: en[1],
    lesson,
    es: { arithmetic: withDecimalCommas(es[0]), suggestion: withDecimalCommas(es[1]) },
  });

export const error = finding('error');
export const warning = finding('warning');

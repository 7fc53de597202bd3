import { formatEuros, formatMeasure, formatMs } from '../src/formats.ts';

export type Language = 'en' | 'es';
/** English, then Spanish. */
export type Phrase = readonly [en: string, es: string];

export interface Words {
  readonly language: Language;
  /** Each text stands beside its translation, so that neither can be missing. */
  readonly t: (...phrase: Phrase) => string;
  readonly euros: (cents: number) => string;
  readonly time: (ms: number) => string;
  readonly figure: (value: number) => string;
  readonly measure: typeof formatMeasure;
}

export function wordsIn(language: Language): Words {
  const local = (text: string): string =>
    (language === 'en' ? text : text.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'))).replaceAll(
      ' ',
      '\u00a0',
    );
  return {
    language,
    t: (en, es) => (language === 'en' ? en : es),
    euros: (cents) => local(formatEuros(cents)),
    time: (ms) => local(formatMs(ms)),
    figure: (value) => local(formatMeasure('', value < 10 ? Math.round(value * 10) / 10 : Math.round(value))),
    measure: (name, value) => local(formatMeasure(name, value)),
  };
}

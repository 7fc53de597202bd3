import { UsageError } from '../../usage-error.ts';
import { quantilesOf } from '../quantiles.ts';
import {
  MS_PER,
  quoted,
  settledUnit,
  unitSpelt,
  type Samples,
  type SampleSource,
  type Unit,
} from './source.ts';

const MAX_SAMPLES = 20_000_000;

const PLAIN = /^\+?(\d*)(?:([.,])(\d*))?(e[+-]?\d+)?$/i;
const GROUPED = /^[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?$/;
const WITH_UNIT = /^(.*\d)\s*(\p{L}+)$/u;
const MARKS = { point: '.', comma: ',' };

export const looksLikeDuration = (cell: string): boolean =>
  /^[+-]?[.,]?\d[\d.,'’\s]*(e[+-]?\d+)?\s*\p{L}{0,12}$/iu.test(cell);

/** Collects durations as a file writes them. What `1,234` means is settled at the end, by the other values. */
export class Durations {
  readonly #source: SampleSource;
  readonly #what: string;
  readonly #stated: Unit | undefined;
  readonly #ms: number[] = [];
  /** The places of values such as 1,234, which have been read as decimals for now. */
  readonly #doubtful = { '.': [] as number[], ',': [] as number[] };
  /** Where each decimal mark, and each kind of doubt, was first seen. */
  readonly #firstSeen = new Map<string, string>();
  #hasWholeNumbers = false;

  constructor(source: SampleSource, what: string, stated: Unit | undefined) {
    this.#source = source;
    this.#what = what;
    this.#stated = stated;
  }

  add(value: number, unit = settledUnit(this.#source, this.#what, this.#stated)): void {
    if (this.#ms.push(value * MS_PER[unit]) > MAX_SAMPLES)
      throw new UsageError(`${this.#source.file}: There are over 20 million samples. Keep a part of them`);
  }

  addText(cell: string, line: number): void {
    const [, digits = cell, word] = WITH_UNIT.exec(cell) ?? [];
    const unit = word === undefined ? undefined : unitSpelt(word);
    const note = (seen: string): void => {
      if (!this.#firstSeen.has(seen)) this.#firstSeen.set(seen, `${line}: ${quoted(cell)}`);
    };
    const plain = PLAIN.exec(digits);
    const grouped = GROUPED.exec(digits);
    const value = Number((plain ? digits : digits.replaceAll(grouped?.[1] ?? '', '')).replace(',', '.'));
    if (!(plain ?? grouped) || !Number.isFinite(value) || (word && !unit))
      throw new UsageError(
        `${this.#source.file}:${line}: ${quoted(cell)} in ${this.#what} is not a duration`,
      );

    const mark = (plain ?? grouped)?.[2];
    if (plain && grouped && (mark === '.' || mark === ',')) {
      this.#doubtful[mark].push(this.#ms.length);
      note(`doubtful ${mark}`);
    } else if (mark) note(mark);
    else this.#hasWholeNumbers = true;
    this.add(value, unit);
  }

  summary(): Samples {
    this.#settleDoubts();
    return { what: this.#what, count: this.#ms.length, quantiles: quantilesOf(this.#ms) };
  }

  #settleDoubts(): void {
    const { file, decimal } = this.#source;
    const seen = this.#firstSeen;
    const marks = new Set([
      ...(decimal ? [MARKS[decimal]] : []),
      ...['.', ','].filter((mark) => seen.has(mark)),
    ]);
    const [known, other] = marks;
    if (other) {
      const wanted = decimal ? `latency.decimal is ${decimal}` : `line ${seen.get('.') ?? ''} has a point`;
      throw new UsageError(`${file}:${seen.get(other) ?? ''} has another decimal mark: ${wanted}`);
    }
    for (const [mark, places] of Object.entries(this.#doubtful)) {
      // A program that prints three decimals prints them always, so among its values none is whole.
      const decimalMark = known ?? (mark === '.' && !this.#hasWholeNumbers ? '.' : undefined);
      if (places.length > 0 && !decimalMark) {
        const where = seen.get(`doubtful ${mark}`) ?? '';
        throw new UsageError(
          `${file}:${where} may be thousands or a decimal. Set latency.decimal to point or comma`,
        );
      }
      if (decimalMark !== mark) for (const place of places) this.#ms[place] = (this.#ms[place] ?? 0) * 1_000;
    }
  }
}

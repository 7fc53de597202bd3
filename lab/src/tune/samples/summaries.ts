const TOTAL = /^(grand )?(sub)?(totals?|totales|sum|suma):?$/i;
/** Any of these may be the name of a service. An average taken for a sample does no harm, as a total would. */
const DOUBTFUL = /^(average|mean|media|promedio):?$/i;

type Add = (cell: string, line: number) => void;

/** Keeps a spreadsheet's totals and averages out of the samples. */
export class Summaries {
  readonly #add: Add;
  /** The first row with each doubtful label, or null once a second has shown that the label is a name. */
  readonly #firsts = new Map<string, Parameters<Add> | null>();

  constructor(add: Add) {
    this.#add = add;
  }

  /** Whether the row with this first cell is left out. If a later row shows it to be a sample, it is added then. */
  claim(label: string, cell: string, line: number): boolean {
    if (!DOUBTFUL.test(label)) return TOTAL.test(label);
    const first = this.#firsts.get(label);
    this.#firsts.set(label, first === undefined ? [cell, line] : null);
    if (first) this.#add(...first);
    return first === undefined;
  }
}

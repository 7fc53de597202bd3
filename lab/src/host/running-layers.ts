import type { Crossing, Defence, Layer } from '@bcps/defences';

type AnyLayer = Layer<never, unknown>;

/** The defences of one policy as they change. Changing one leaves the state of the others as it is. */
export class RunningLayers {
  readonly #crossing: Crossing;
  #running = new Map<string, { numbers: string; layer: AnyLayer }>();

  constructor(crossing: Crossing) {
    this.#crossing = crossing;
  }

  /** With `isFresh`, history such as a breaker's is forgotten. Occupied slots never are: that would fake a cure. */
  become(defences: readonly Defence<never, unknown>[], isFresh: boolean): [string, AnyLayer][] {
    const before = this.#running;
    this.#running = new Map();
    for (const defence of defences) {
      const numbers = JSON.stringify(defence.numbers);
      const old = before.get(defence.name);
      const kept = old && (old.layer.retune || (old.numbers === numbers && !isFresh)) ? old.layer : undefined;
      if (kept) before.delete(defence.name);
      kept?.retune?.(defence.numbers);
      this.#running.set(defence.name, {
        numbers,
        layer: kept ?? defence.start(this.#crossing, defence.numbers),
      });
    }
    for (const { layer } of before.values()) layer.close?.();
    return [...this.#running].map(([name, { layer }]) => [name, layer]);
  }
}

import type { Layer } from '@bcps/defences';
import type { SlotsReport } from '../link-messages.ts';
import { CALLER } from './caller.ts';

/** Sits just inside Tarjetas's slots, and times how long each goes on working after its caller has left. */
export class SlotWatch {
  /** For each busy slot, the time from which its work is wasted and has not been counted yet. */
  readonly #busy = new Set<{ wastedFromMs: number }>();
  #abandonedMs = 0;
  #peakBusy = 0;

  readonly layer: Layer = {
    call: async (deadline, input, next) => {
      const slot = { wastedFromMs: Math.max(Date.now(), deadline.carried(CALLER)?.leavesAtMs ?? Infinity) };
      this.#peakBusy = Math.max(this.#peakBusy, this.#busy.add(slot).size);
      try {
        return await next(deadline, input);
      } finally {
        this.#busy.delete(slot);
        this.#abandonedMs += Math.max(0, Date.now() - slot.wastedFromMs);
      }
    },
  };

  take(): SlotsReport {
    const nowMs = Date.now();
    let abandoned = 0;
    for (const slot of this.#busy) {
      if (slot.wastedFromMs > nowMs) continue;
      abandoned++;
      this.#abandonedMs += nowMs - slot.wastedFromMs;
      slot.wastedFromMs = nowMs;
    }
    const report = {
      working: this.#busy.size - abandoned,
      abandoned,
      peakBusy: this.#peakBusy,
      abandonedMs: this.#abandonedMs,
    };
    this.#abandonedMs = 0;
    this.#peakBusy = this.#busy.size;
    return report;
  }
}

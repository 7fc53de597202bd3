import { Problem } from '@bcps/contracts';
import type { WebSocket } from 'ws';
import type { Bank } from '../bank/bank.ts';
import { REPORT_EVERY_MS } from '../link-messages.ts';
import { PRESETS } from '../settings/presets.ts';
import { Audience } from './audience.ts';
import { Desk } from './desk.ts';
import { Exercises } from './exercises.ts';
import type { Point, Setup } from './messages.ts';
import { Traffic } from './traffic.ts';

const FRAMES_A_POINT = 1_000 / REPORT_EVERY_MS;

/** The console's side of the lab. It is made when first used, so a lab that nobody watches does none of this. */
export class LiveLab {
  readonly desks: readonly Desk[];
  readonly exercises: Exercises;
  readonly #audience = new Audience();
  readonly #ticking = setInterval(() => this.#tick(), REPORT_EVERY_MS).unref();
  readonly #traffic = new Traffic(
    (arrival) => this.desks.forEach((desk) => desk.sell(arrival)),
    () => this.#trafficChanged(),
  );
  #ticks = 0;
  #stops = 0;

  constructor(banks: readonly Bank[], labUrl: string, startedAt: Date) {
    this.desks = banks.map((bank) => new Desk(bank, startedAt, this.#announce));
    this.exercises = new Exercises(banks, labUrl, this.#announce);
    for (const bank of banks) bank.on('reset', this.#stopTraffic);
  }

  get setup(): Setup {
    const { isOn, rate } = this.#traffic;
    const banks = this.desks.map((desk) => desk.setupAt(isOn ? rate : undefined));
    return { type: 'setup', banks, traffic: { isOn, rate }, exercise: this.exercises.view };
  }

  admit(socket: WebSocket, canControl: boolean): void {
    const history = this.desks.map((desk) => desk.history);
    this.#audience.admit(socket, [{ type: 'hello', canControl, presets: PRESETS, history }, this.setup]);
    this.#show([]);
  }

  /** Every bank gets the same sales at the same instants. */
  async setTraffic({ isOn, rate }: Partial<Setup['traffic']>): Promise<void> {
    if (isOn === false) this.#stopTraffic();
    if (isOn) {
      this.exercises.refuseIfRunning();
      const stops = this.#stops;
      await Promise.all(this.desks.map((desk) => desk.enrolShoppers())).catch(() => {
        throw new Problem(
          'unavailable',
          'The shoppers cannot open their accounts: Cuentas or Tarjetas is down',
        );
      });
      if (stops !== this.#stops) return;
    }
    const before = this.setup.traffic;
    this.#traffic.rate = rate ?? before.rate;
    if (isOn) this.#traffic.start(this.desks[0]?.bank.settings.seed ?? 1);
    if (this.#traffic.isOn !== before.isOn || this.#traffic.rate !== before.rate) this.#trafficChanged();
  }

  async close(): Promise<void> {
    clearInterval(this.#ticking);
    this.#stopTraffic();
    for (const { bank } of this.desks) bank.off('reset', this.#stopTraffic);
    await this.exercises.stop();
    await Promise.all(this.desks.map((desk) => desk.close()));
  }

  readonly #announce = (): void => this.#audience.tell(this.setup);

  readonly #stopTraffic = (): void => {
    this.#stops++;
    if (!this.#traffic.isOn) return;
    this.#traffic.stop();
    this.#trafficChanged();
  };

  #trafficChanged(): void {
    const { isOn, rate } = this.#traffic;
    for (const desk of this.desks) desk.mark([['traffic', isOn && rate]]);
    this.#announce();
  }

  #tick(): void {
    const isWatched = this.#audience.size > 0;
    const points =
      ++this.#ticks % FRAMES_A_POINT === 0 ? this.desks.map((desk) => desk.sample(isWatched)) : [];
    if (isWatched) this.#show(points);
  }

  #show(points: readonly Point[]): void {
    const banks = this.desks.map((desk, index) => desk.frame(points[index]));
    this.#audience.tell({ type: 'frame', atMs: Date.now(), banks });
  }
}

import type { ServiceName } from '@bcps/contracts';
import { Cancellation } from '@bcps/deadline';
import {
  crossingOf,
  stack,
  type Enforce,
  type Guarded,
  type Layer,
  type Operation,
  type Policy,
} from '@bcps/defences';
import { draw } from '../chance.ts';
import type { FaultHit, LaneReport, Orders, Report, Sighting } from '../link-messages.ts';
import { withCaller } from './caller.ts';
import { chosenDefences } from './chosen-defences.ts';
import { FaultInjector } from './faults.ts';
import { LaneTap } from './lane-tap.ts';
import { RunningLayers } from './running-layers.ts';
import { SlotWatch } from './slot-watch.ts';
import { spoilersOf } from './spoilers.ts';
import { witness } from './witness.ts';

type AnyLayer = Layer<never, unknown>;
type AnyPolicy = Policy<never, unknown>;

/** Set-up and look-ups stay clear of faults and resets, so that you can watch the damage while it is done. */
const SPARED_LANES = ['attending', 'reading', 'editing'];

const has = (policy: AnyPolicy, defence: string): boolean =>
  policy.defences.some(({ name }) => name === defence);

/** The lab's way of enforcing a service's policies: each layer gets a switch, live numbers and a tap. */
export class Switchboard {
  readonly #lanes = new Map<string, { rebuild(isFresh: boolean): void; take(): LaneReport }>();
  readonly #faults: FaultInjector;
  #orders: Orders;
  #nextReset = new Cancellation();
  #slots: SlotWatch | undefined;
  readonly #hits: FaultHit[] = [];
  readonly #sightings: Sighting[] = [];
  #jitterDraws = 0;

  constructor(service: ServiceName, orders: Orders) {
    this.#orders = orders;
    this.#faults = new FaultInjector(service, orders, this.#nextReset, (hit) => this.#hits.push(hit));
  }

  readonly enforce: Enforce = (policy, operation, options = {}) => {
    const tap = new LaneTap();
    const running = new RunningLayers(
      crossingOf(policy, {
        random: () => draw(this.#orders.settings.seed, 'jitter', this.#jitterDraws++),
        notify: (deadline, event) => {
          tap.count(event);
          options.notify?.(deadline, event);
        },
      }),
    );
    const build = (isFresh: boolean): Guarded<never, unknown> => {
      const defences = running.become(chosenDefences(policy, this.#orders.settings), isFresh);
      return this.#assemble(policy, defences, tap, operation);
    };
    let current = build(false);
    this.#lanes.set(policy.name, {
      rebuild: (isFresh) => void (current = build(isFresh)),
      take: () => tap.take(current.gauges()),
    });

    const call: typeof operation = (deadline, input) =>
      current(deadline, input as never) as ReturnType<typeof operation>;
    return Object.assign(call, { gauges: () => current.gauges(), close: () => current.close() });
  };

  /** Calls under way finish under the layers that they started with, unless this is a reset. */
  obey(orders: Orders): void {
    const before = this.#orders;
    const isFresh = orders.presetId !== before.presetId;
    this.#orders = orders;
    if (isFresh || orders.settings.seed !== before.settings.seed) this.#jitterDraws = 0;
    if (orders.resetId !== before.resetId) {
      this.#nextReset.cancel();
      this.#nextReset = new Cancellation();
    }
    this.#faults.obey(orders, this.#nextReset);
    for (const lane of this.#lanes.values()) lane.rebuild(isFresh);
  }

  /** Everything since the last time. */
  take(): Omit<Report, 'spans'> {
    return {
      atMs: Date.now(),
      lanes: Object.fromEntries([...this.#lanes].map(([name, lane]) => [name, lane.take()])),
      slots: this.#slots?.take(),
      hits: this.#hits.splice(0),
      sightings: this.#sightings.splice(0),
    };
  }

  #assemble(
    policy: AnyPolicy,
    defences: [string, AnyLayer][],
    tap: LaneTap,
    operation: Operation<never, unknown>,
  ): Guarded<never, unknown> {
    const own = (...layers: (AnyLayer | false | undefined)[]): [string, AnyLayer][] =>
      layers.flatMap((layer) => (layer ? [['lab', layer]] : []));
    if (policy.name === 'querying')
      return stack([...defences, ...own(this.#faults.forStatements())], operation);

    // Every lane of incoming requests starts with a budget, and no outgoing one does.
    const isExposed = has(policy, 'budget') && !SPARED_LANES.includes(policy.name);
    const before = own(
      policy.name === 'accepting' && witness((sighting) => this.#sightings.push(sighting)),
      isExposed && this.#arrival(),
      tap.outer,
    );
    const after = own(
      tap.inner,
      has(policy, 'slots') && (this.#slots ??= new SlotWatch()).layer,
      isExposed && this.#faults.forRequests(policy.name),
      ...spoilersOf(policy.name, this.#orders.settings),
    );
    return stack([...before, ...defences, ...after], operation);
  }

  /** With the deadline off the service is handed an endless one, which only a reset can end. */
  #arrival(): Layer {
    const { deadline: isOn, terminal } = this.#orders.settings;
    const nextReset = this.#nextReset;
    return {
      call(deadline, input, next) {
        const known = withCaller(deadline, input, terminal.timeout);
        return next((isOn ? known : known.detached()).cancelledBy(nextReset), input);
      },
    };
  }
}

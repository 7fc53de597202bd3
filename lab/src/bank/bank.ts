import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Problem, SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import { Deadline } from '@bcps/deadline';
import { Slots } from '@bcps/defences';
import type { WebSocket } from 'ws';
import type { FaultHit, HostIdentity, Orders } from '../link-messages.ts';
import { Recent } from '../recent.ts';
import { applyPatch } from '../settings/patch.ts';
import { PRESETS } from '../settings/presets.ts';
import type { Faults, Settings } from '../settings/schema.ts';
import type { Audit } from './audit.ts';
import { Books } from './books.ts';
import { Hosts } from './hosts.ts';

export type Urls = Readonly<Record<ServiceName, readonly string[]>>;

export interface BankAddress {
  readonly name: string;
  readonly databaseUrl: string;
  /** Where the lab reaches each replica. */
  readonly urls: Urls;
  /** Where someone who reaches the lab on loopback does, if that differs, as it does under Compose. */
  readonly publishedUrls?: Urls | undefined;
}

const CONFIRM_WITHIN_MS = 3_000;
const MAX_HITS_A_PAYMENT = 50;

/** The lab's handle on one bank: its replicas, the settings that they have confirmed, and its books. */
export class Bank extends EventEmitter<{ settings: [Settings]; reset: [] }> {
  readonly address: BankAddress;
  readonly hosts = new Hosts();
  readonly books: Books;
  readonly #oneAtATime = new Slots(1);
  readonly #hits = new Recent<FaultHit[]>(20_000);
  #orders: Orders;
  #confirmed: Settings;

  constructor(address: BankAddress, settings: Settings = PRESETS.safe) {
    super();
    this.setMaxListeners(0);
    this.address = address;
    this.books = new Books(address.databaseUrl);
    this.#confirmed = settings;
    this.#orders = { revision: 0, settings, resetId: '', presetId: randomUUID(), failNextIds: {} };
    this.hosts.on('report', (_host, { sightings, hits }) => {
      this.books.record(sightings, 'gateway');
      for (const hit of hits)
        this.#hits.set(
          hit.paymentId,
          [...this.faultsThatHit(hit.paymentId), hit].slice(0, MAX_HITS_A_PAYMENT),
        );
    });
  }

  get name(): string {
    return this.address.name;
  }

  get settings(): Settings {
    return this.#confirmed;
  }

  attach(socket: WebSocket, identity: HostIdentity): void {
    this.hosts.attach(socket, identity, this.#orders);
  }

  /** For the latest 20,000 payments and transfers that any fault has hit. */
  faultsThatHit(paymentId: string): readonly FaultHit[] {
    return this.#hits.get(paymentId) ?? [];
  }

  /** Resolves once every running replica has applied it. If one does not, all go back to what they had. */
  patch(patch: unknown): Promise<Settings> {
    return this.#inTurn(async () => {
      // `curl -d` says that it sends a form unless it is told otherwise, and then no body is read.
      if (patch === undefined)
        throw new Problem('not-json', 'Send the patch with Content-Type: application/json');
      const before = this.#orders;
      const settings = applyPatch(this.#confirmed, patch);
      const asked = patch as { preset?: string; faults?: Partial<Record<ServiceName, Partial<Faults>>> };
      const armed = SERVICE_NAMES.filter((service) => asked.faults?.[service]?.failNext !== undefined);
      try {
        await this.#confirm({
          settings,
          presetId: asked.preset ? randomUUID() : before.presetId,
          failNextIds: {
            ...before.failNextIds,
            ...Object.fromEntries(armed.map((service) => [service, randomUUID()])),
          },
        });
      } catch (error) {
        await this.#order({ settings: before.settings }, 0);
        throw error;
      }
      return this.#adopt(settings);
    });
  }

  /** Clears faults, traffic and queued work, and restores `safe`. Stored data stays. */
  reset(): Promise<Settings> {
    this.emit('reset');
    return this.#inTurn(async () => {
      try {
        await this.#confirm({ settings: PRESETS.safe, resetId: randomUUID(), presetId: randomUUID() });
      } finally {
        // A replica that is stuck must not keep the others broken. It gets these orders when it wakes.
        this.#adopt(PRESETS.safe);
      }
      return this.#confirmed;
    });
  }

  /** Resolves once every replica that is awake has reported what it has seen so far. */
  async catchUp(): Promise<void> {
    await this.#inTurn(() => this.#order({}, 1_000));
  }

  async audit(accountIds?: readonly string[]): Promise<Audit> {
    await this.catchUp();
    return this.books.audit(accountIds);
  }

  async close(): Promise<void> {
    this.hosts.close();
    await this.books.close();
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#oneAtATime.run(Deadline.endless, work);
  }

  #adopt(settings: Settings): Settings {
    this.#confirmed = settings;
    this.emit('settings', settings);
    return settings;
  }

  #order(changes: Partial<Orders>, withinMs: number): Promise<HostIdentity[]> {
    this.#orders = { ...this.#orders, ...changes, revision: this.#orders.revision + 1 };
    return this.hosts.command(this.#orders, withinMs);
  }

  async #confirm(changes: Partial<Orders>): Promise<void> {
    const late = await this.#order(changes, CONFIRM_WITHIN_MS);
    if (late.length === 0) return;
    const names = late.map(({ service, pid }) => `${service} (pid ${pid})`).join(', ');
    throw new Problem(
      'deadline-exceeded',
      `${names} did not confirm the change within ${CONFIRM_WITHIN_MS / 1_000} s`,
    );
  }
}

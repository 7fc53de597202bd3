import { randomBytes } from 'node:crypto';
import { Problem } from '@bcps/contracts';
import { Cancellation, Deadline } from '@bcps/deadline';
import { idFrom } from '@bcps/runtime';
import type { Arrival, Observation, Plan } from '../../../k6/lib/play.ts';
import type { Bank, Urls } from '../bank/bank.ts';
import { slotUseOf, type SlotUse } from '../bank/gauges.ts';
import type { Sighting } from '../link-messages.ts';
import type { Settings } from '../settings/schema.ts';
import type { Spell } from './idle-faults.ts';
import { settingsOf, timelineOf } from './interpret.ts';
import { judge, type ArmResult } from './judge.ts';
import type { Call, Evidence } from './measures.ts';
import { arrivalsOf, castFor, type Cast } from './plan.ts';
import { Recorder } from './recorder.ts';
import type { Arm, Lesson } from './schema.ts';

export interface Progress {
  readonly phase: 'prepared' | 'playing' | 'settling' | 'finished' | 'cancelled';
  readonly answered: number;
  readonly planned: number;
  readonly slots: SlotUse;
  readonly result: ArmResult | undefined;
}

/** A driver reports twice a second. One that has been killed must not leave the bank broken. */
const MAX_DRIVER_SILENCE_MS = 20_000;

const TRANSFERS = `
  SELECT from_account_id AS "accountId", status, count(*)::int FROM cuentas.transfers
  WHERE from_account_id = ANY ($1) GROUP BY 1, 2`;

const ACCOUNTS = `
  SELECT id AS "accountId", held.*, paid.* FROM unnest($1::text[]) AS accounts (id),
    LATERAL (SELECT count(*)::int AS holds, coalesce(sum(amount_cents), 0)::float8 AS "heldCents" FROM cuentas.holds
             WHERE account_id = accounts.id AND status = 'held' AND coalesce(expires_at > now(), true)) AS held,
    LATERAL (SELECT coalesce(-sum(amount_cents), 0)::float8 AS "paidCents" FROM cuentas.journal
             WHERE ledger = accounts.id AND amount_cents < 0) AS paid`;

function idOf(arrival: Arrival): string | undefined {
  if (arrival.does === 'pay') return idFrom('pay', arrival.purchase.terminalId, arrival.purchase.key);
  return arrival.does === 'transfer'
    ? idFrom('trf', arrival.order.fromAccountId, arrival.order.key)
    : undefined;
}

export const sawOf = (status: string): Sighting['saw'] =>
  status === 'approved' ? 'approved' : status === 'failed' ? 'nothing' : 'refused';

/** One arm of a lesson on one bank. The lab sets the stage, plays the faults and judges; a driver sends the traffic. */
export class ArmRun {
  readonly id = randomBytes(4).toString('hex');
  readonly #bank: Bank;
  readonly #lesson: Lesson;
  readonly #arm: Arm;
  readonly #settings: Settings;
  readonly #observed = new Map<number, Observation>();
  readonly #changes: { atMs: number; set: object }[] = [];
  readonly #spells: Spell[];
  readonly #ended = new Cancellation();
  readonly #lifetime = Deadline.endless.cancelledBy(this.#ended);
  #phase: Progress['phase'] = 'prepared';
  #cast: Cast = new Map();
  #arrivals: Arrival[] = [];
  #silence: NodeJS.Timeout | undefined;
  #recorder: Recorder | undefined;
  #timeline: Promise<void> | undefined;
  #result: ArmResult | undefined;
  #timesPatched = 0;

  constructor(bank: Bank, lesson: Lesson, arm: Arm, seed: number) {
    this.#bank = bank;
    this.#lesson = lesson;
    this.#arm = arm;
    this.#settings = { ...settingsOf(lesson, arm), seed };
    this.#spells = [{ fromMs: 0, settings: this.#settings }];
  }

  get isOver(): boolean {
    return this.#ended.aborted;
  }

  get progress(): Progress {
    const slots = slotUseOf(this.#bank.hosts.all);
    return {
      phase: this.#phase,
      answered: this.#observed.size,
      planned: this.#arrivals.length,
      slots,
      result: this.#result,
    };
  }

  planFor(urls: Urls): Plan {
    const { terminal, reversals } = this.#settings;
    return { id: this.id, urls, manners: { ...terminal, reverses: reversals }, arrivals: this.#arrivals };
  }

  async prepare(): Promise<void> {
    try {
      await this.#bank.reset();
      this.#bank.on('reset', this.#end);
      this.#cast = await castFor(this.#lesson, this.#bank.address.urls);
      this.#arrivals = arrivalsOf(this.#lesson, this.#cast, this.#settings.seed, this.id);
      // After a reset, nothing would be left to undo these settings.
      this.#moveOn('prepared', 'prepared');
      await this.#bank.patch(this.#settings);
      this.#moveOn('prepared', 'prepared');
      this.#bank.on('settings', this.#countPatch);
      this.#silence = setTimeout(() => void this.cancel(), MAX_DRIVER_SILENCE_MS).unref();
    } catch (error) {
      this.#end();
      throw error;
    }
  }

  start(): void {
    this.#moveOn('prepared', 'playing');
    const recorder = (this.#recorder = new Recorder(this.#bank.hosts));
    this.#timeline = (async () => {
      for (const { at, set } of timelineOf(this.#lesson, this.#arm)) {
        await this.#lifetime.sleep(at - recorder.elapsedMs);
        this.#lifetime.throwIfOver();
        const settings = await this.#bank.patch(set);
        this.#changes.push({ atMs: recorder.elapsedMs, set });
        this.#spells.push({ fromMs: recorder.elapsedMs, settings });
      }
    })();
    this.#timeline.catch(() => undefined); // `finish` reports it.
  }

  observe(observations: readonly Observation[]): void {
    this.#moveOn('playing', 'playing');
    const sightings: Sighting[] = [];
    for (const observation of observations) {
      const arrival = this.#arrivals[observation.index];
      if (!arrival) throw new Problem('invalid-request', `The plan has no arrival ${observation.index}`);
      this.#observed.set(observation.index, observation);
      if (arrival.does === 'pay') sightings.push({ ...arrival.purchase, saw: sawOf(observation.status) });
    }
    this.#bank.books.record(sightings, 'terminal');
  }

  /** Lets the bank finish its work, audits it, judges the arm, and resets the bank. */
  async finish(): Promise<ArmResult> {
    this.#moveOn('playing', 'settling');
    clearTimeout(this.#silence);
    try {
      await this.#timeline;
      const evidence = await this.#gatherEvidence();
      this.#moveOn('settling', 'finished');
      const judged = judge(this.#lesson, this.#arm, evidence, this.#arrivals.length);
      return (this.#result = { ...judged, settings: this.#settings, changes: this.#changes });
    } finally {
      await this.cancel();
    }
  }

  async cancel(): Promise<void> {
    if (!this.isOver) await this.#bank.reset().catch(() => undefined);
  }

  readonly #countPatch = (): number => ++this.#timesPatched;

  /** Any reset of the bank ends the run, whoever asked for it. */
  readonly #end = (): void => {
    if (this.#phase !== 'finished') this.#phase = 'cancelled';
    this.#ended.cancel();
    this.#recorder?.stop();
    this.#bank.off('reset', this.#end).off('settings', this.#countPatch);
    clearTimeout(this.#silence);
  };

  #moveOn(from: Progress['phase'], to: Progress['phase']): void {
    if (this.#phase !== from) throw new Problem('conflict', `The run is ${this.#phase}`);
    this.#phase = to;
    if (to === 'playing') this.#silence?.refresh();
  }

  async #settle(accountIds: string[]): Promise<void> {
    const limit = this.#lifetime.atMost(this.#lesson.settle);
    while (!limit.isOver) {
      await this.#bank.catchUp();
      const { working, abandoned, queued } = slotUseOf(this.#bank.hosts.all);
      const { releasesOwed, transfersPending } = await this.#bank.books.unfinished(accountIds);
      if (
        working + abandoned + queued + transfersPending + (this.#settings.reversals ? releasesOwed : 0) ===
        0
      )
        return;
      await Deadline.endless.sleep(Math.min(200, limit.remainingMs));
    }
  }

  async #gatherEvidence(): Promise<Evidence> {
    const recorder = this.#recorder;
    if (!recorder) throw new Problem('conflict', 'The run has not started');
    const accountIds = [...this.#cast.values()].flat().map(({ accountId }) => accountId);
    await this.#settle(accountIds);
    const audit = await this.#bank.audit(accountIds);
    const transfers = await this.#bank.books.query<Evidence['transfers'][number]>(TRANSFERS, [accountIds]);
    const accounts = await this.#bank.books.query<Evidence['accounts'][number]>(ACCOUNTS, [accountIds]);

    const calls = this.#arrivals.flatMap((arrival, position): Call[] => {
      const observation = this.#observed.get(position);
      if (!observation) return [];
      const { index, ...outcome } = observation;
      const id = idOf(arrival);
      const faults = id
        ? this.#bank.faultsThatHit(id).map(({ service, fault }) => `${service}:${fault}`)
        : [];
      return [{ who: arrival.who, does: arrival.does, atMs: arrival.atMs, id, ...outcome, faults }];
    });
    return {
      calls,
      recorder,
      audit,
      cast: this.#cast,
      transfers,
      accounts,
      spells: this.#spells,
      wasDisturbed: this.#timesPatched > this.#changes.length,
    };
  }
}

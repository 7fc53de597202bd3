import { setTimeout as sleep } from 'node:timers/promises';
import { SERVICE_NAMES, type ServiceName } from '@bcps/contracts';
import type { Bank } from '../bank/bank.ts';
import { draw } from '../chance.ts';
import type { Postgres, PostgresSource } from '../postgres/index.ts';
import { whilePaused } from './pause.ts';
import type { Tally } from './tally.ts';

/** The mean time between two of a kind. Each kind keeps its own time, so they overlap in every way. */
const EVERY_MS = {
  kills: 1_500,
  pauses: 3_000,
  crashes: 10_000,
  backendKills: 4_000,
  shortHoldSpells: 4_000,
} as const;
export type Hazard = keyof typeof EVERY_MS;
export const HAZARDS = Object.keys(EVERY_MS) as Hazard[];

const TICK_MS = 50;
const SPELL_MS = 300;

/** Only this bank's own database, whoever else uses the server. */
export const KILL_BACKENDS = `
  SELECT count(*) FILTER (WHERE pg_terminate_backend(pid))::int AS killed FROM (
    SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND backend_type = 'client backend'
      AND pid <> pg_backend_pid()
    ORDER BY state = 'active' DESC LIMIT 8) AS busiest`;

/** The hazards that cannot be had here, each with the reason. */
export function leftOutOn(source: PostgresSource, platform: string): Partial<Record<Hazard, string>> {
  return {
    ...(platform === 'win32' && { pauses: 'Windows has no SIGSTOP' }),
    ...(source === 'server' && { crashes: 'the server at DATABASE_URL is not ours to crash' }),
    ...(source === 'embedded' && {
      crashes: 'PGlite cannot be crashed',
      backendKills: 'PGlite has a single backend',
    }),
  };
}

export interface Arena {
  readonly seed: number;
  readonly bank: Bank;
  readonly postgres: Postgres;
  readonly tally: Tally;
  /** The processes that were killed on purpose. */
  readonly killed: Set<number>;
}

type Strike = (chance: (name: string) => number, nth: number) => Promise<number>;

/** Each resolves, once the harm is undone or undoing itself, to how many things it hit. */
function strikesIn({ seed, bank, postgres, killed }: Arena, signal: AbortSignal): Record<Hazard, Strike> {
  const paused = new Set<number>();
  const rest = (ms: number): Promise<void> => sleep(ms, undefined, { signal }).catch(() => undefined);
  const awake = (service: ServiceName): number[] =>
    bank.hosts
      .readyOf(service)
      .map(({ pid }) => pid)
      .filter((pid) => !paused.has(pid) && !killed.has(pid));

  /** The services take turns. One replica of each is spared, so that there are payments under way to hurt. */
  function victim(hazard: Hazard, nth: number, share: number): number | undefined {
    const first = nth + Math.floor(draw(seed, hazard) * SERVICE_NAMES.length);
    const pids = [...SERVICE_NAMES, ...SERVICE_NAMES]
      .slice(first % SERVICE_NAMES.length)
      .map(awake)
      .find(({ length }) => length > 1);
    return pids?.[Math.floor(share * pids.length)];
  }

  /** It fails if a replica is too slow to confirm, and the bank then keeps what it had. */
  const setHoldTtl = (holdTtl: number): Promise<boolean> =>
    bank.patch({ cuentas: { holdTtl } }).then(
      () => true,
      () => false,
    );

  return {
    kills(chance, nth) {
      const pid = victim('kills', nth, chance('replica'));
      if (pid === undefined) return Promise.resolve(0);
      killed.add(pid);
      process.kill(pid, 'SIGKILL');
      return Promise.resolve(1);
    },
    async pauses(chance, nth) {
      const pid = victim('pauses', nth, chance('replica'));
      if (pid === undefined) return 0;
      paused.add(pid);
      // Up to longer than a terminal waits, so that it wakes to work that has been reversed.
      await whilePaused(pid, () => rest(200 + chance('length') ** 2 * 2_300));
      paused.delete(pid);
      return 1;
    },
    crashes: () => postgres.crash().then(() => 1),
    // It fails while Postgres is recovering from a crash.
    backendKills: () =>
      bank.books.query<{ killed: number }>(KILL_BACKENDS).then(
        ([row]) => row?.killed ?? 0,
        () => 0,
      ),
    async shortHoldSpells(chance) {
      const { holdTtl } = bank.settings.cuentas;
      if (paused.size > 0 || !(await setHoldTtl(Math.ceil(40 + chance('ttl') * 160)))) return 0;
      await rest(SPELL_MS);
      while (!(await setHoldTtl(holdTtl)) && !signal.aborted);
      return 1;
    },
  };
}

/**
 * Strikes at seeded times by the run's own clock, until the signal. It resolves when nothing is paused or
 * crashed any more. A strike that finds nothing to hit is tried again.
 */
export async function wreakHavoc(
  arena: Arena,
  hazards: readonly Hazard[],
  clockMs: () => number,
  signal: AbortSignal,
): Promise<void> {
  const strikes = strikesIn(arena, signal);
  async function repeat(hazard: Hazard): Promise<void> {
    let nth = 0;
    const chance = (name: string): number => draw(arena.seed, hazard, nth, name);
    while (await sleep(TICK_MS, true, { signal }).catch(() => false)) {
      if (clockMs() < (nth + 0.1 + 0.6 * chance('time')) * EVERY_MS[hazard]) continue;
      const hits = await strikes[hazard](chance, nth);
      arena.tally[hazard] += hits;
      if (hits > 0) nth++;
    }
  }
  await Promise.all(hazards.map(repeat));
}

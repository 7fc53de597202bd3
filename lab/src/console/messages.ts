// What the lab tells the console's page. The page imports these types, and nothing else of the server's.
import type { ServiceName } from '@bcps/contracts';
import type { BreakerState } from '@bcps/defences';
import type { Judged } from '../../../k6/lib/play.ts';
import type { Outcome } from '../../../k6/lib/terminal.ts';
import type { SlotUse } from '../bank/gauges.ts';
import type { Finding } from '../check/findings.ts';
import type { SpanRecord } from '../link-messages.ts';
import type { Arm, Lesson } from '../lessons/schema.ts';
import type { PresetName, Settings } from '../settings/schema.ts';

export const STREAM_PATH = '/api/console/stream';
/** How many seconds the charts show, and both sides keep. */
export const HISTORY_SECONDS = 120;
export const MAX_RATE = 1_000;
export const ANA_PAYS_CENTS = 60_00;
export const ANA_SENDS_CENTS = 20_00;

/** One second of one bank. */
export interface Point {
  readonly atMs: number;
  readonly offered: number;
  readonly approved: number;
  readonly p50Ms: number | null;
  readonly p99Ms: number | null;
  readonly busy: number;
  readonly abandoned: number;
  readonly callsPerPayment: number | null;
  readonly orphanedCents: number | null;
}

/** One crossing, over the last two seconds, or up to ten while payments queue for a slot. */
export interface Hop {
  readonly perSecond: number;
  readonly p50Ms: number | undefined;
  readonly failedShare: number;
  readonly breaker: BreakerState | undefined;
}

/** Something that a customer has asked for. It has no outcome while she is still waiting. */
export interface Errand {
  readonly startMs: number;
  readonly outcome?: Outcome;
}

export interface Sale extends Errand {
  /** The id of its trace. */
  readonly id: string;
  readonly isAnas: boolean;
}

export interface Waterfall {
  readonly sale: Sale | undefined;
  readonly spans: readonly SpanRecord[];
}

/** What Postgres says. */
export interface Ledger {
  readonly orphans: { readonly count: number; readonly cents: number };
  readonly availableCents: number;
  readonly holdCount: number;
  /** Ana's latest. */
  readonly holds: readonly { id: string; cents: number; expiresAtMs: number | null; isOrphan: boolean }[];
  readonly isLuisBlocked: boolean;
  readonly pendingTransfers: number;
  readonly deadLetterCount: number;
  readonly deadLetters: readonly { id: string; cents: number }[];
}

export interface Phones {
  readonly purchase?: Sale;
  readonly block?: Errand;
  /** Whether Luis's card still worked when he last asked to block it. */
  readonly wasCardLive?: boolean;
  readonly transfer?: Errand;
}

export interface BankFrame {
  /** How many replicas are ready and reporting. */
  readonly replicas: Readonly<Record<ServiceName, number>>;
  readonly hops: Readonly<Record<'accepting' | 'forwarding' | 'screening' | 'holding', Hop>>;
  readonly approvedPerSecond: number;
  readonly unapprovedPerSecond: number;
  readonly slots: SlotUse;
  /** Nothing while Postgres does not answer. */
  readonly ledger: Ledger | undefined;
  readonly phones: Phones;
  readonly sales: readonly Sale[];
  readonly reversalsOwed: number;
  /** Purchases that were not sent, because too many were under way. */
  readonly skipped: number;
  /** Once a second. */
  readonly point?: Point | undefined;
}

export interface Mark {
  readonly atMs: number;
  /** Dotted keys and their new values. `traffic` and `reset` stand for themselves. */
  readonly changes: readonly (readonly [string, unknown])[];
}

export interface BankSetup {
  readonly name: string;
  readonly settings: Settings;
  readonly findings: readonly Finding[];
  readonly marks: readonly Mark[];
}

export interface ArmView extends Partial<Omit<Judged, 'name'>> {
  readonly label: string;
  readonly role: Arm['role'];
  /** From 0 to 1. */
  readonly progress: number;
  readonly bank?: string;
  readonly measures?: Readonly<Record<string, number | null>>;
}

export interface ExerciseView {
  readonly id: number;
  readonly lesson: string;
  readonly kind: 'run' | 'cure';
  readonly isRunning: boolean;
  readonly arms: readonly ArmView[];
}

export interface LessonCard extends Pick<Lesson, 'id' | 'title' | 'question' | 'why' | 'cost' | 'es'> {
  readonly arms: readonly { label: string; role: Arm['role'] }[];
  readonly rows: readonly { measure: string; label: string }[];
  /** The row that the attendee is asked to predict, and the two arms that it tells apart. */
  readonly wager: { readonly measure: string; readonly label: string; readonly arms: readonly number[] };
  /** The dotted keys of the defences in which its arms differ, and of the faults that it plays. */
  readonly defences: readonly string[];
  readonly faults: readonly string[];
  readonly canBeCured: boolean;
}

export interface Hello {
  readonly type: 'hello';
  readonly canControl: boolean;
  readonly presets: Readonly<Record<PresetName, Settings>>;
  readonly history: readonly (readonly Point[])[];
}

/** Sent the moment that any of it changes. */
export interface Setup {
  readonly type: 'setup';
  readonly banks: readonly BankSetup[];
  readonly traffic: { readonly isOn: boolean; readonly rate: number };
  readonly exercise: ExerciseView | undefined;
}

export interface Frame {
  readonly type: 'frame';
  readonly atMs: number;
  readonly banks: readonly BankFrame[];
}

export type Message = Hello | Setup | Frame;

/** Everything that a run counts as it goes, in the order of the report. */
export const DEEDS = {
  payments: 'Payments',
  approved: '  approved',
  declined: '  declined or cancelled',
  unanswered: '  left with no answer',
  refusedForFunds: 'Declines for lack of funds',
  reversals: 'Reversals acknowledged',
  captures: 'Captures acknowledged',
  capturesRefused: 'Captures refused',
  blocks: 'Blocks acknowledged',
  transfers: 'Transfers',
  kills: 'Services killed',
  pauses: 'Services paused',
  crashes: 'Postgres crashes',
  backendKills: 'Postgres backends killed',
  shortHoldSpells: 'Spells of fast-expiring holds',
  lostRequests: 'Requests lost',
  lostAnswers: 'Answers lost',
  delayedRequests: 'Requests delayed',
  delayedAnswers: 'Answers delayed',
  duplicates: 'Requests duplicated',
  holdsAfterRelease: 'Holds that arrived after their release',
} as const;
export type Deed = keyof typeof DEEDS;

export type Tally = Record<Deed | 'unacknowledgedReversals' | 'internalErrors' | 'deaths', number>;

export const emptyTally = (): Tally => ({
  ...(Object.fromEntries(Object.keys(DEEDS).map((deed) => [deed, 0])) as Record<Deed, number>),
  unacknowledgedReversals: 0,
  internalErrors: 0,
  deaths: 0,
});

import {
  Problem,
  type DeclineReason,
  type Hold,
  type Payment,
  type Purchase,
  type Reversal,
  type Verdict,
} from '@bcps/contracts';
import type { Deadline } from '@bcps/deadline';
import { reasonOf, Unavailable, type Operation, type Unknown } from '@bcps/defences';
import { idFrom, type Database } from '@bcps/runtime';

export interface PaymentRow {
  id: string;
  status: 'started' | 'approved' | 'declined' | 'reversed';
  reason: DeclineReason | null;
  cardId: string | null;
  amountCents: number | null;
  wasApproved: boolean;
}

type Start = { isNew: true; payment: PaymentRow; accountId: string } | { isNew: false; payment: PaymentRow };
type Started = { id: string; cardId: string };
type Decision = Started & {
  refusal: DeclineReason | null;
  mayBeHeld: boolean;
  holdExpiresAt?: string | null;
};

export interface Payments {
  start: Operation<Purchase, Start>;
  decline(deadline: Deadline, payment: Started, verdict: Verdict | Unknown): Promise<Payment>;
  decide(deadline: Deadline, payment: Started, hold: Hold | Unknown): Promise<Payment>;
  reverse: Operation<Reversal, { paymentId: string }>;
  find: Operation<{ id: string }, PaymentRow | null>;
}

/** A decision is worth recording even for a caller who has left: it frees the money without waiting for a sweep. */
const DECISION_LIMIT_MS = 2_000;

export function answerOf({ id, status, reason }: PaymentRow): Payment {
  if (status === 'started') throw new Problem('in-progress', `Payment ${id} has not been decided yet`);
  return reason ? { id, status, reason } : { id, status };
}

/** A dependency is not to blame if the caller left it no time. */
const silenceOf = (dependency: 'antifraude' | 'cuentas', { reason }: Unknown): DeclineReason =>
  reason === 'deadline' ? 'out-of-time' : `${dependency}-unavailable`;

function refusalOf(deadline: Deadline, hold: Hold | Unknown): DeclineReason | null {
  if (hold.status === 'refused') return 'insufficient-funds';
  if (hold.status === 'unknown') return silenceOf('cuentas', hold);
  return hold.status === 'held' && !deadline.isOver ? null : 'out-of-time';
}

/** `onReleaseOwed` hears that a committed row may owe a release. Missing it only delays that until the next sweep. */
export function paymentStore(database: Database, onReleaseOwed: () => void): Payments {
  const idOf = ({ terminalId, idempotencyKey }: Reversal): string =>
    idFrom('pay', terminalId, idempotencyKey);
  const locks = ({ id }: { id: string }): string => id;
  const key = { id: 'text', terminalId: 'text', idempotencyKey: 'text' } as const;

  const start = database.procedure<Purchase & { id: string }, Start>('tarjetas.start_payment', {
    takes: { ...key, cardId: 'text', amountCents: 'bigint' },
    takesDeadline: true,
    locks,
  });
  const decide = database.procedure<Decision, PaymentRow>('tarjetas.decide_payment', {
    takes: {
      id: 'text',
      cardId: 'text',
      refusal: 'text',
      mayBeHeld: 'boolean',
      holdExpiresAt: 'timestamptz',
    },
    locks: ({ cardId }) => cardId,
  });
  const reverse = database.procedure<Reversal & { id: string }, unknown>('tarjetas.reverse_payment', {
    takes: key,
    locks,
  });

  async function record(deadline: Deadline, decision: Decision): Promise<Payment> {
    const row = await decide(deadline.detached().atMost(DECISION_LIMIT_MS), decision).catch(
      (cause: unknown) => {
        // The commit may have landed. Saying "declined" now could leave an approval that nobody reverses.
        throw reasonOf(cause) === 'deadline' ? new Unavailable('timeout', { cause }) : cause;
      },
    );
    if (decision.mayBeHeld && row.status !== 'approved') onReleaseOwed();
    return answerOf(row);
  }

  return {
    start: (deadline, purchase) => start(deadline, { ...purchase, id: idOf(purchase) }),
    decline: (deadline, { id, cardId }, verdict) => {
      const refusal = verdict.status === 'unknown' ? silenceOf('antifraude', verdict) : 'fraud';
      return record(deadline, { id, cardId, refusal, mayBeHeld: false });
    },
    decide: (deadline, { id, cardId }, hold) =>
      record(deadline, {
        id,
        cardId,
        refusal: refusalOf(deadline, hold),
        mayBeHeld: hold.status !== 'refused',
        holdExpiresAt: hold.status === 'held' ? hold.expiresAt : null,
      }),
    async reverse(deadline, reversal) {
      const id = idOf(reversal);
      await reverse(deadline, { ...reversal, id });
      onReleaseOwed();
      return { paymentId: id };
    },
    find: database.procedure('tarjetas.find_payment', { takes: { id: 'text' }, locks }),
  };
}

import type { BaggageKey, Deadline } from '@bcps/deadline';
import { BAGGAGE, idFrom } from '@bcps/runtime';

/**
 * Whom a request is really for. The lab passes this along by itself, so it knows when the caller leaves even
 * while the bank, with its deadline off, does not.
 */
export interface Caller {
  readonly paymentId: string;
  /** Decides its luck. It is the idempotency key, which is the same in every arm of a lesson. */
  readonly label: string;
  readonly leavesAtMs: number;
}

export const CALLER: BaggageKey<Caller> = { name: 'caller' };

const MEMBER = /(?:^|,)bcps-lab=(\w*):(\d+):([^,]*)/;

function firstSeen(deadline: Deadline, input: unknown, patienceMs: number): Caller {
  const {
    terminalId,
    fromAccountId,
    idempotencyKey = '',
    id = '',
  } = (input ?? {}) as Partial<Record<string, string>>;
  const scope = terminalId ?? fromAccountId;
  // A capture or a release names its payment outright.
  const named = /^pay_[0-9a-f]{32}$/.test(id) ? id : '';
  return {
    paymentId: scope && idempotencyKey ? idFrom(terminalId ? 'pay' : 'trf', scope, idempotencyKey) : named,
    label: encodeURIComponent(idempotencyKey),
    leavesAtMs: Date.now() + Math.ceil(Math.min(deadline.remainingMs, patienceMs)),
  };
}

/** Takes the caller from the service before this one, or starts one here. */
export function withCaller(deadline: Deadline, input: unknown, patienceMs: number): Deadline {
  const [, paymentId, leavesAt, label] = MEMBER.exec(deadline.carried(BAGGAGE) ?? '') ?? [];
  if (paymentId !== undefined && label !== undefined) {
    return deadline.carrying(CALLER, { paymentId, label, leavesAtMs: Number(leavesAt) });
  }
  const caller = firstSeen(deadline, input, patienceMs);
  const member = `bcps-lab=${caller.paymentId}:${caller.leavesAtMs}:${caller.label}`;
  return deadline.carrying(CALLER, caller).carrying(BAGGAGE, member);
}

import { randomUUID } from 'node:crypto';
import { Problem } from '@bcps/contracts';
import type { Layer, Operation } from '@bcps/defences';
import type { Deadline } from '@bcps/deadline';
import type { Settings } from '../settings/schema.ts';

// A broken mode is a skipped layer, a bad number or a spoiled input. These are the spoiled inputs.

/** No real key has this character, so the audit can tell which purchase a fresh key was made for. */
export const FRESH_KEY_SEPARATOR = '\u001f';

const overriding = (values: object): Layer => ({
  call: (deadline, input, next) => next(deadline, { ...(input as object), ...values } as typeof input),
});

/** Idempotency off: a request whose key the bank recognises is given a fresh one, and so runs again. */
const forgetting: Layer<{ idempotencyKey: string }> = {
  async call<Input extends { idempotencyKey: string }, Output>(
    deadline: Deadline,
    input: Input,
    next: Operation<Input, Output>,
  ) {
    try {
      const output = await next(deadline, input);
      if (!(output as { isReplay?: boolean }).isReplay) return output;
    } catch (error) {
      if (!(error instanceof Problem && (error.type === 'in-progress' || error.type === 'key-reused')))
        throw error;
    }
    return next(deadline, {
      ...input,
      idempotencyKey: input.idempotencyKey + FRESH_KEY_SEPARATOR + randomUUID(),
    });
  },
};

/** Reversals off: the sweeper skips its releases. They stay owed, and are made when reversals come back on. */
const skipping: Layer<unknown, false> = { call: () => Promise.resolve(false) };

/** The dishonest fallback. */
export const assumingValid: Layer<unknown, { status: 'clear' }> = {
  async call(deadline, input, next) {
    const output = await next(deadline, input);
    return (output as { status?: string }).status === 'unknown' ? { status: 'clear' } : output;
  },
};

/** The layers that go just in front of a policy's operation. */
export function spoilersOf(
  policy: string,
  { idempotency, reversals, cuentas }: Settings,
): Layer<never, unknown>[] {
  const { tries, firstWait, maxWait } = cuentas.reconciler;
  const persisting = overriding({ persistence: { tries, firstWaitMs: firstWait, maxWaitMs: maxWait } });
  const keyed = idempotency ? [] : [forgetting];
  const byPolicy: Record<string, Layer<never, unknown>[]> = {
    authorizing: keyed,
    transferring: [...keyed, persisting],
    reconciling: [persisting],
    placing: [overriding({ ttlMs: Math.ceil(cuentas.holdTtl) })],
    sweeping: reversals ? [] : [skipping],
  };
  return byPolicy[policy] ?? [];
}

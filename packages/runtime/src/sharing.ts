import type { Deadline } from '@bcps/deadline';
import type { Enforce, Operation, Policy } from '@bcps/defences';

export type Guard = <Input, Output>(operation: Operation<Input, Output>) => Operation<Input, Output>;

/** Enforces a policy once for many operations, which then share its slots, its budget and its breaker. */
export function sharing(enforce: Enforce, policy: Policy): Guard {
  const guarded = enforce(policy, (deadline, work: (deadline: Deadline) => Promise<unknown>) =>
    work(deadline),
  );
  return (operation) => (deadline, input) =>
    guarded(deadline, (inner) => operation(inner, input)) as ReturnType<typeof operation>;
}

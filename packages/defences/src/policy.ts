import type { Crossing, Defence, Layer, Operation } from './defence.ts';

/** The defences of one crossing, outermost first. */
export interface Policy<Input = unknown, Extra = never> {
  readonly name: string;
  /** Unless this is true, a call that may have reached the other side is never repeated. */
  readonly isIdempotent?: boolean;
  readonly defences: readonly Defence<Input, Extra>[];
}

/** An operation behind its defences. Whoever enforces a policy closes the result. */
export interface Guarded<Input, Output> extends Operation<Input, Output> {
  /** The state of each defence, by its name. */
  gauges(): Record<string, Readonly<Record<string, number>>>;
  close(): void;
}

export type EnforceOptions = Partial<Pick<Crossing, 'notify' | 'random'>>;

export type Enforce = <Input, Output, Extra = never>(
  policy: Policy<NoInfer<Input>, Extra>,
  operation: Operation<Input, Output>,
  options?: EnforceOptions,
) => Guarded<Input, Output | Extra>;

export function crossingOf(policy: Omit<Policy, 'defences'>, options: EnforceOptions = {}): Crossing {
  const { notify = () => undefined, random = Math.random } = options;
  return { name: policy.name, isIdempotent: policy.isIdempotent ?? false, notify, random };
}

/** Puts running layers, by name and outermost first, in front of an operation. */
export function stack<Input, Output, Extra>(
  layers: readonly (readonly [string, Layer<Input, Extra>])[],
  operation: Operation<Input, Output>,
): Guarded<Input, Output | Extra> {
  const outermost = layers.reduceRight<Operation<Input, Output | Extra>>(
    (next, [, layer]) =>
      (deadline, input) =>
        layer.call(deadline, input, next),
    (deadline, input) => operation(deadline, input),
  );
  return Object.assign(outermost, {
    gauges: () =>
      Object.fromEntries(layers.flatMap(([name, layer]) => (layer.gauges ? [[name, layer.gauges()]] : []))),
    close: () => {
      for (const [, layer] of layers) layer.close?.();
    },
  });
}

/** Starts every defence of the policy and returns the operation behind them. */
export const enforce: Enforce = (policy, operation, options) => {
  const crossing = crossingOf(policy, options);
  const layers = policy.defences.map((each) => [each.name, each.start(crossing, each.numbers)] as const);
  return stack(layers, operation);
};

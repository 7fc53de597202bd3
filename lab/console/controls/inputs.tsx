import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLab, useWords } from '../lab.ts';

type Change<Value> = (value: Value) => Promise<unknown>;

/** It moves when the services have confirmed the change, and not when it is pressed. */
export function Switch(props: {
  name: string;
  title: string;
  isOn: boolean;
  onChange: Change<boolean>;
}): VNode {
  const { t } = useWords();
  const [isAsked, setAsked] = useState(false);
  const flip = (): void => {
    setAsked(true);
    void props.onChange(!props.isOn).finally(() => setAsked(false));
  };
  return (
    <button
      class="switch"
      role="switch"
      title={props.title}
      aria-checked={props.isOn}
      aria-busy={isAsked}
      disabled={useLab().isLocked.value}
      onClick={flip}
    >
      <span class="track" aria-hidden="true" data-word={props.isOn ? t('on', 'sí') : t('off', 'no')} />
      {props.name}
    </button>
  );
}

/** Shows the confirmed value, except while someone is typing another. Enter or leaving it sends that. */
export function Field(props: { name: string; text: string; onChange: Change<string> }): VNode {
  const [draft, setDraft] = useState<string>();
  return (
    <input
      aria-label={props.name}
      value={draft ?? props.text}
      autocomplete="off"
      spellcheck={false}
      disabled={useLab().isLocked.value}
      onInput={({ currentTarget }) => setDraft(currentTarget.value)}
      onChange={({ currentTarget }) =>
        void props.onChange(currentTarget.value.trim()).finally(() => setDraft(undefined))
      }
    />
  );
}

interface ActionProps {
  readonly does: () => Promise<unknown>;
  readonly class?: string;
  readonly isPressed?: boolean;
  /** For what a running lesson leaves open to whoever has control. */
  readonly isAlwaysOpen?: boolean;
  readonly children: ComponentChildren;
}

/** A button that asks something of the lab. */
export function Action({ does, isPressed, isAlwaysOpen, children, ...rest }: ActionProps): VNode {
  const { isLocked, canControl } = useLab();
  const [isAsked, setAsked] = useState(false);
  const ask = (): void => {
    if (isAsked) return;
    setAsked(true);
    void does().finally(() => setAsked(false));
  };
  return (
    <button
      {...rest}
      aria-pressed={isPressed}
      aria-busy={isAsked}
      disabled={isAlwaysOpen ? !canControl.value : isLocked.value}
      onClick={ask}
    >
      {children}
    </button>
  );
}

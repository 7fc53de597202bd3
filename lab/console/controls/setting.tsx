import type { VNode } from 'preact';
import type { Settings as Values } from '../../src/settings/schema.ts';
import { useLab, useWords } from '../lab.ts';
import { Field, Switch } from './inputs.tsx';
import {
  canBeOff,
  choicesOf,
  fullNameOf,
  isGroup,
  nameOf,
  patchOf,
  textOf,
  valueAt,
  valueInWords,
} from './keys.ts';

interface Props {
  /** Dotted. */
  readonly path: string;
  readonly settings: Values;
  /** Without it, a change goes to every bank. */
  readonly bank?: string | undefined;
  /** Leaves a defence's numbers out. */
  readonly isBrief?: boolean;
}

/** The control for any setting, made from its value, so that a new setting needs no new component. */
export function Setting({ path, settings, bank, isBrief = false }: Props): VNode {
  const lab = useLab();
  const words = useWords();
  const value = valueAt(settings, path);
  const [name, fullName] = [nameOf(path, words), fullNameOf(path, words)];
  const set = (chosen: unknown): Promise<boolean> => lab.patch(patchOf([[path, chosen]]), bank);
  const field = <Field name={fullName} text={textOf(path, value)} onChange={set} />;
  const parts = Object.keys(isGroup(value) && !isBrief ? value : {}).map((key) => (
    <Setting key={key} path={`${path}.${key}`} settings={settings} bank={bank} />
  ));

  const choices = choicesOf(path);
  if (choices) {
    const texts = choices.map((choice) => valueInWords(path, choice, words));
    const confirmed = valueInWords(path, value, words);
    const choose = (select: HTMLSelectElement): void => {
      void set(choices[select.selectedIndex]);
      select.value = confirmed;
    };
    return (
      <label class="setting">
        {name}
        <select
          value={confirmed}
          disabled={lab.isLocked.value}
          onChange={({ currentTarget }) => choose(currentTarget)}
        >
          {texts.map((text) => (
            <option key={text}>{text}</option>
          ))}
        </select>
      </label>
    );
  }
  if (typeof value === 'boolean' || canBeOff(path) || isGroup(value)) {
    const hasSwitch = typeof value === 'boolean' || canBeOff(path);
    return (
      <div class={parts.length > 0 ? 'setting group' : 'setting'} role="group" aria-label={fullName}>
        {hasSwitch ? (
          <Switch name={name} title={path} isOn={value !== false} onChange={set} />
        ) : (
          <b>{name}</b>
        )}
        {typeof value === 'number' && field}
        {parts}
      </div>
    );
  }
  return (
    <label class="setting" title={path}>
      {name}
      {field}
    </label>
  );
}

/** Controls under the name of the place that they belong to. */
export function Settings({ paths, ...rest }: Omit<Props, 'path'> & { paths: readonly string[] }): VNode {
  const words = useWords();
  const placeOf = (path: string): string => path.split('.').slice(0, -1).join('.');
  return (
    <>
      {[...new Set(paths.map(placeOf))].map((place) => (
        <div key={place} class="place">
          {place && <span class="place-name">{fullNameOf(place, words)}</span>}
          {paths
            .filter((path) => placeOf(path) === place)
            .map((path) => (
              <Setting key={path} path={path} {...rest} />
            ))}
        </div>
      ))}
    </>
  );
}

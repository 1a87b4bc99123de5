// The controls for a setting that is one text.
import { X } from 'lucide-react';
import { lazy, Suspense, type ReactNode } from 'react';
import type { SettingView } from '../protocol.js';
import { TextBox } from './text-box.js';

export const CodeEditor = lazy(() => import('./code-editor.js'));

export interface ControlProps {
  setting: SettingView;
  value: string;
  onValue: (value: string | boolean, isTyped?: boolean) => void;
  /** Either a label has its id, or it is given a name. */
  id?: string;
  label?: string;
  isInvalid?: boolean;
}

export const isOn = (text: string): boolean => /^(y|t|yes|true)$/i.test(text.trim());

export function Control(props: ControlProps): ReactNode {
  const { setting, value, onValue, id, label, isInvalid } = props;
  const { control, options, offer, language = 'text' } = setting;
  const named = { id, 'aria-label': label, 'aria-invalid': isInvalid };
  switch (control) {
    case 'flag':
      return (
        <input
          type="checkbox"
          {...named}
          checked={isOn(value || (setting.default ?? ''))}
          onChange={({ target }) => onValue(target.checked)}
        />
      );
    case 'choice':
      return <Choice {...props} />;
    case 'secret':
      return <Secret {...props} />;
    case 'code':
      return (
        <Suspense fallback={<div className="code" />}>
          <CodeEditor
            label={label ?? setting.label}
            language={language}
            value={value}
            onValue={(text) => onValue(text, true)}
          />
        </Suspense>
      );
    default: {
      // Spoon writes -1 for a length or precision that is not set.
      const shown = value === '-1' && /length|precision/i.test(setting.tag) ? '' : value;
      return (
        <TextBox
          {...named}
          value={shown}
          onValue={onValue}
          waits={control === 'name'}
          options={options}
          offer={offer}
          placeholder={setting.default}
        />
      );
    }
  }
}

function Choice({ setting, value, onValue, id, label, isInvalid }: ControlProps): ReactNode {
  const { options = [] } = setting;
  const written = value || (setting.default ?? '');
  const known = options.find((option) => option.value.toLowerCase() === written.trim().toLowerCase());
  return (
    <select
      id={id}
      aria-label={label}
      aria-invalid={isInvalid}
      value={known?.value ?? written}
      onChange={({ target }) => onValue(target.value)}
    >
      {!known && <option>{written}</option>}
      {options.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label ?? option.value}
        </option>
      ))}
    </select>
  );
}

/** The page has only a stand-in for a password in the file. A variable in its place is shown. */
function Secret({ value, onValue, id, label, isInvalid }: ControlProps): ReactNode {
  const isVariable = /\$\{|%%/.test(value);
  const isStored = !isVariable && !/^(Encrypted )?$/.test(value);
  return (
    <span className="secret-box">
      <TextBox
        id={id}
        aria-label={label}
        aria-invalid={isInvalid}
        isSecret
        placeholder={isStored ? 'Stored in the file' : undefined}
        value={isVariable ? value : ''}
        onValue={onValue}
        waits
      />
      {isStored && (
        <button
          className="quiet"
          aria-label="Remove the password"
          title="Remove the password"
          onClick={() => onValue('')}
        >
          <X />
        </button>
      )}
    </span>
  );
}

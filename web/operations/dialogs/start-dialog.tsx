import { useQuery } from '@tanstack/react-query';
import { useId, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { FormField, StartForm, StartRequest, Target } from '../../../src/service/server/protocol.js';
import { logLevels } from '../../../src/values/log-levels.js';
import { Dialog } from '../../shared/dialog.js';
import { runPath } from '../common/navigation.js';
import { Problem } from '../common/pending.js';
import { apiQuery } from '../common/queries.js';
import { OrderForm } from './order-form.js';

interface StartDialogProps {
  target: Target;
  onClose: () => void;
}

export function StartDialog({ target, onClose }: StartDialogProps): ReactNode {
  const { data: form, error } = useQuery({ ...apiQuery<StartForm>('form', target), gcTime: 0, staleTime: 'static' });
  if (!form && !error) return undefined;
  const name = form?.name ?? 'it';
  return (
    <Dialog title={'run' in target ? `Run ${name} again` : `Start ${name}`} onClose={onClose}>
      {form ? <Form form={form} target={target} onClose={onClose} /> : <Problem error={error} />}
    </Dialog>
  );
}

function Form({ form, target, onClose }: StartDialogProps & { form: StartForm }): ReactNode {
  const [, navigate] = useLocation();
  const [date, setDate] = useState(form.date);
  const [level, setLevel] = useState(form.level);
  const [typed, setTyped] = useState(new Map<string, string>());
  const body: StartRequest = {
    target,
    level,
    date: date === form.date ? undefined : date,
    values: Object.fromEntries(typed),
  };
  return (
    <OrderForm
      path="/api/start"
      body={body}
      verb="Start"
      onDone={({ id }: { id: string }) => navigate(runPath(id))}
      onClose={onClose}
    >
      <p className="muted subtitle">{form.file}</p>
      {form.warnings.map((warning) => (
        <p key={warning} className="banner problem">
          {warning}
        </p>
      ))}
      <div className="field-row">
        <label className="field">
          Business date
          <input
            type="date"
            required
            readOnly={'run' in target}
            value={date}
            onChange={(event) => setDate(event.target.value)}
          />
        </label>
        <label className="field">
          Log level
          <select value={level} onChange={(event) => setLevel(event.target.value)}>
            {logLevels.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        </label>
      </div>
      {form.fields.map((field) => (
        <Parameter
          key={field.name}
          field={field}
          value={typed.get(field.name) ?? field.value ?? ''}
          onChange={(value) => setTyped(new Map(typed).set(field.name, value))}
        />
      ))}
    </OrderForm>
  );
}

interface ParameterProps {
  field: FormField;
  value: string;
  onChange: (value: string) => void;
}

function Parameter({ field, value, onChange }: ParameterProps): ReactNode {
  const { name, description, fallback, isSecret, isRequired } = field;
  const id = useId();
  let hint = '';
  if (isRequired) hint = 'The history does not keep secrets, so give this value again.';
  else if (fallback) hint = `${fallback.source === 'task' ? "The task's value" : 'The default'} is ${fallback.value}`;
  return (
    <div className="field">
      <label htmlFor={id}>
        <code>{name}</code>
      </label>
      <input
        id={id}
        type={isSecret ? 'password' : 'text'}
        autoComplete={isSecret ? 'new-password' : 'off'}
        spellCheck={false}
        required={isRequired}
        placeholder={isRequired ? undefined : fallback?.value}
        aria-describedby={`${id}-about`}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      <small id={`${id}-about`}>{[description, hint].filter(Boolean).join('\n')}</small>
    </div>
  );
}

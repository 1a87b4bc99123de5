import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Dialog } from '../../shared/dialog.js';
import { useFolder, useRun } from '../state/queries.js';
import { editsDone } from '../state/session.js';
import { ask, closeDialog, consentOf, setConsent, setState, useEditor, useFile } from '../state/store.js';
import { Failure } from './failure.js';

const LEVELS = ['Minimal', 'Basic', 'Detailed', 'Debug', 'Rowlevel'];

/** The values are kept for the file's previews and findings too. */
export function RunDialog(): ReactNode {
  const file = useFile();
  const kept = useEditor(consentOf).parameters;
  const [values, setValues] = useState(kept);
  const [level, setLevel] = useState('Basic');
  const { refetch } = useRun();
  const tabs = useEditor(({ tabs }) => tabs);
  const unsaved = useFolder().data?.files.filter(({ path, isUnsaved }) => isUnsaved && tabs.includes(path)) ?? [];

  function keepValues(): void {
    const given = file.parameters.flatMap(({ name }) => (values[name] ? [[name, values[name]] as const] : []));
    setConsent({ parameters: Object.fromEntries(given) });
  }
  function keepAndClose(): void {
    keepValues();
    closeDialog();
  }
  const start = useMutation({
    async mutationFn() {
      keepValues();
      await editsDone();
      await ask('run', { level });
      await refetch();
      setState({ dialog: undefined, dock: 'Log' });
    },
  });

  return (
    <Dialog title={`Run ${file.path}`} onClose={closeDialog}>
      <form action={() => start.mutate()}>
        {file.parameters.map(({ name, defaultValue, description, isSecret }) => (
          <label key={name} className="setting">
            <span>{name}</span>
            <input
              type={isSecret ? 'password' : 'text'}
              placeholder={defaultValue}
              value={values[name] ?? ''}
              onChange={({ target }) => setValues({ ...values, [name]: target.value })}
            />
            {description && <small>{description}</small>}
          </label>
        ))}
        <label className="setting">
          <span>Log level</span>
          <select value={level} onChange={({ target }) => setLevel(target.value)}>
            {LEVELS.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        </label>
        <p className="muted">
          A run writes to its files and databases.
          {unsaved.length > 0 && ` It takes the unsaved changes of ${unsaved.map(({ path }) => path).join(', ')}.`}
        </p>
        <Failure error={start.error} />
        <footer>
          {file.parameters.length > 0 && (
            <button type="button" onClick={keepAndClose}>
              Only keep the values
            </button>
          )}
          <button className="primary" disabled={start.isPending}>
            <Play /> Run
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

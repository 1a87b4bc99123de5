import { useMutation } from '@tanstack/react-query';
import { Shuffle, Workflow } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Dialog } from '../../shared/dialog.js';
import { useFolder } from '../state/queries.js';
import { openFile } from '../state/session.js';
import { ask, closeDialog, state } from '../state/store.js';
import { Chooser, type Choice } from './chooser.js';
import { Failure } from './failure.js';

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

export function FileChooser(): ReactNode {
  const { data, error } = useFolder();
  if (error) return <Failure error={error} />;
  if (data?.files.length === 0) return <p className="muted">The folder {data.name} has no .ktr or .kjb file yet.</p>;
  const choices = data?.files.map(({ path, isUnsaved }): Choice => ({
    name: path.slice(folderOf(path).length),
    detail: folderOf(path),
    aside: isUnsaved && 'Unsaved changes',
    icon: /\.kjb$/i.test(path) ? <Workflow /> : <Shuffle />,
    choose: () => openFile(path),
  }));
  return <Chooser label="Search the files" choices={choices} />;
}

export function OpenDialog(): ReactNode {
  return (
    <Dialog title="Open a file" onClose={closeDialog}>
      <FileChooser />
    </Dialog>
  );
}

export function NewFileDialog(): ReactNode {
  const [name, setName] = useState(() => folderOf(state().path));
  const [extension, setExtension] = useState('.ktr');
  const path = /\.k(tr|jb)$/i.test(name) ? name : name + extension;
  const creation = useMutation({ mutationFn: () => ask('new', { path }), onSuccess: () => openFile(path) });
  return (
    <Dialog title="New file" onClose={closeDialog}>
      <form action={() => creation.mutate()}>
        <label className="setting">
          <span>Name</span>
          <input
            required
            pattern=".*[^\/]"
            placeholder="folder/name"
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        </label>
        <label className="setting">
          <span>Kind</span>
          <select value={extension} onChange={({ target }) => setExtension(target.value)}>
            <option value=".ktr">Transformation</option>
            <option value=".kjb">Job</option>
          </select>
        </label>
        <Failure error={creation.error} />
        <footer>
          <button className="primary">Create</button>
        </footer>
      </form>
    </Dialog>
  );
}

import { FilePlus, FolderOpen, X } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { FileChooser, NewFileDialog, OpenDialog } from './dialogs/files.js';
import { FileEditor } from './file-editor.js';
import { closeTab, openFile } from './state/session.js';
import { showDialog, useEditor } from './state/store.js';

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export function App(): ReactNode {
  const path = useEditor(({ path }) => path);
  const hasFile = useEditor(({ file }) => file !== undefined);
  const isUnsaved = useEditor(({ file }) => file?.isUnsaved);
  const fault = useEditor(({ fault }) => fault);
  const dialog = useEditor(({ dialog }) => dialog);
  const isServerGone = useEditor(({ isServerGone }) => isServerGone);
  useEffect(() => {
    document.title = path ? `${isUnsaved ? '• ' : ''}${nameOf(path)} · samovar` : 'samovar edit';
  }, [path, isUnsaved]);

  return (
    <>
      {isServerGone && (
        <p className="banner bad" role="alert">
          The editor has stopped. Your changes are kept, and will be there when you start samovar edit again.
        </p>
      )}
      <div className="app" inert={isServerGone}>
        <Tabs />
        {fault && (
          <main>
            <p className="banner bad" role="alert">
              {fault}
            </p>
          </main>
        )}
        {!path && <StartPage />}
        {hasFile && !fault && <FileEditor key={path} />}
        {dialog === 'open' && <OpenDialog />}
        {dialog === 'new' && <NewFileDialog />}
      </div>
    </>
  );
}

function Tabs(): ReactNode {
  const tabs = useEditor(({ tabs }) => tabs);
  const path = useEditor(({ path }) => path);
  const isUnsaved = useEditor(({ file }) => file?.isUnsaved);
  return (
    <nav className="file-tabs" aria-label="Files">
      <h1>samovar</h1>
      <button
        className="quiet"
        aria-label="Open a file"
        title="Open a file (Ctrl+O)"
        onClick={() => showDialog('open')}
      >
        <FolderOpen />
      </button>
      <button className="quiet" aria-label="New file" title="New file" onClick={() => showDialog('new')}>
        <FilePlus />
      </button>
      <ul>
        {tabs.map((tab) => (
          <li key={tab} className={tab === path ? 'current' : undefined}>
            <button title={tab} aria-current={tab === path} onClick={() => openFile(tab)}>
              {nameOf(tab)}
              {tab === path && isUnsaved && <span className="unsaved" role="img" aria-label="unsaved" />}
            </button>
            <button aria-label={`Close ${nameOf(tab)}`} onClick={() => closeTab(tab)}>
              <X />
            </button>
          </li>
        ))}
      </ul>
    </nav>
  );
}

function StartPage(): ReactNode {
  return (
    <main className="start-page">
      <header>
        <h2>Open a transformation or job</h2>
        <button className="primary" onClick={() => showDialog('new')}>
          <FilePlus /> Create one
        </button>
      </header>
      <FileChooser />
    </main>
  );
}

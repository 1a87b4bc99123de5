import { ReactFlowProvider } from '@xyflow/react';
import { X } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { Canvas } from './canvas/canvas.js';
import { useCommands, useShortcuts } from './commands.js';
import { AddDialog, CommandsDialog, ConnectDialog, FindDialog } from './dialogs/choosers.js';
import { ConflictDialog, DiffDialog, SqlDialog } from './dialogs/reviews.js';
import { RunDialog } from './dialogs/run.js';
import { Dock } from './dock/dock.js';
import { Panel } from './panel/panel.js';
import { AnalysisContext, NO_ANALYSIS } from './state/analysis.js';
import { useAnalysisQuery, usePalette } from './state/queries.js';
import { setState, showDialog, useEditor, useFile } from './state/store.js';
import { Toolbar } from './toolbar.js';

const NOTICE_MILLIS = 8000;

export function FileEditor(): ReactNode {
  const { data: analysis } = useAnalysisQuery();
  // Listing the types loads them all, so it waits until the file is up.
  usePalette(analysis !== undefined);
  return (
    <AnalysisContext value={analysis ?? NO_ANALYSIS}>
      <ReactFlowProvider>
        <Workbench />
      </ReactFlowProvider>
    </AnalysisContext>
  );
}

function Workbench(): ReactNode {
  const { isChangedOnDisk } = useFile();
  const dialog = useEditor(({ dialog }) => dialog);
  const commands = useCommands();
  useShortcuts(commands);
  return (
    <main className="workbench">
      <Toolbar commands={commands} />
      {isChangedOnDisk && (
        <p className="banner" role="alert">
          The file has changed on disk, and you have changes of your own.
          <button onClick={() => showDialog('conflict')}>Compare them</button>
        </p>
      )}
      <div className="columns">
        <div className="middle">
          <Canvas commands={commands}>
            <Messages />
          </Canvas>
          <Dock />
        </div>
        <Panel commands={commands} />
      </div>
      {dialog === 'add' && <AddDialog />}
      {dialog === 'connect' && <ConnectDialog />}
      {dialog === 'find' && <FindDialog />}
      {dialog === 'commands' && <CommandsDialog commands={commands} />}
      {dialog === 'run' && <RunDialog />}
      {dialog === 'diff' && <DiffDialog />}
      {dialog === 'sql' && <SqlDialog />}
      {dialog === 'conflict' && <ConflictDialog />}
    </main>
  );
}

const dismiss = (): void => setState({ message: undefined });

/** What needs the user's attention stays until it is dismissed. */
function Messages(): ReactNode {
  const message = useEditor(({ message }) => message);
  const { notice, warnings = [], error } = message ?? {};
  const needsAttention = Boolean(error) || warnings.length > 0;
  useEffect(() => {
    const timer = needsAttention ? undefined : setTimeout(dismiss, NOTICE_MILLIS);
    return () => clearTimeout(timer);
  }, [message, needsAttention]);

  return (
    <div role="status">
      {(notice || needsAttention) && (
        <div className={`message ${error ? 'bad' : ''}`}>
          <div>
            {error ?? notice}
            {warnings.length > 0 && <strong>Check these by hand:</strong>}
            <ul>
              {warnings.map((warning) => (
                <li key={warning}>{warning}</li>
              ))}
            </ul>
          </div>
          <button className="quiet" aria-label="Dismiss" onClick={dismiss}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}

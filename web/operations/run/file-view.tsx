import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { MouseEvent, ReactNode } from 'react';
import type { Diagram, RunDetails, RunFile } from '../../../src/service/server/protocol.js';
import { apiQuery } from '../common/queries.js';
import { PartTable } from './part-table.js';

interface FileViewProps {
  run: RunDetails;
  file: RunFile;
  onFile: (file: string) => void;
  onLog: (step: string) => void;
}

/** One job or transformation of a run, as a diagram and as a table. The table offers all that the diagram does. */
export function FileView({ run, file, onFile, onLog }: FileViewProps): ReactNode {
  // The server ignores `version`, which has the diagram drawn again whenever the run has moved on.
  const version = `${run.state} ${run.seconds}`;
  const { data: diagram, error } = useQuery({
    ...apiQuery<Diagram>(`runs/${run.id}/diagram`, { file: file.file, version }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

  function open({ target }: MouseEvent): void {
    const name = (target as Element).closest('[data-name]')?.getAttribute('data-name');
    const part = file.parts.find((each) => each.name === name);
    if (part?.children.length) onFile(part.children[0]);
    else if (part) onLog(part.name);
  }

  return (
    <div className="file-view">
      <header>
        <h2>{file.name}</h2>
        <span className="muted">{file.file}</span>
        {diagram?.hasChanged && <span className="changed">The file has changed since. This is how it is now.</span>}
      </header>
      {error && <p className="empty">There is no diagram. {error.message}</p>}
      {diagram && (
        <div
          className="diagram"
          role="group"
          aria-label="Diagram"
          tabIndex={0}
          onClick={open}
          // The server has escaped every name in it, and the page's policy lets no script in it run.
          dangerouslySetInnerHTML={{ __html: diagram.svg }}
        />
      )}
      {file.parts.length > 0 && <PartTable file={file} onFile={onFile} onLog={onLog} />}
    </div>
  );
}

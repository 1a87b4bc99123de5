import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useLayoutEffect, useRef, type CSSProperties, type MouseEvent, type ReactNode } from 'react';
import type { Diagram, RunDetails, RunFile } from '../../../src/service/server/protocol.js';
import { apiQuery } from '../common/queries.js';
import { PartTable } from './part-table.js';

interface FileViewProps {
  run: RunDetails;
  file: RunFile;
  onFile: (file: string) => void;
  onLog: (step: string) => void;
}

/** Scrolls a large diagram to the step or entry with a name, or else to its start. */
function centre(box: HTMLElement, name?: string): void {
  box.scrollTo(0, 0);
  const node = [...box.querySelectorAll<SVGElement>('[data-name]')].find(({ dataset }) => dataset.name === name);
  if (!node) return;
  const outer = box.getBoundingClientRect();
  const inner = node.getBoundingClientRect();
  box.scrollTo(
    inner.x - outer.x - (outer.width - inner.width) / 2,
    inner.y - outer.y - (outer.height - inner.height) / 2,
  );
}

/** One job or transformation of a run, as a diagram and as a table. The table offers all that the diagram does. */
export function FileView({ run, file, onFile, onLog }: FileViewProps): ReactNode {
  // The server ignores `version`, which has the diagram drawn again whenever the run has moved on.
  const version = `${run.state} ${run.seconds}`;
  const {
    data: diagram,
    error,
    isPlaceholderData,
  } = useQuery({
    ...apiQuery<Diagram>(`runs/${run.id}/diagram`, { file: file.file, version }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

  const box = useRef<HTMLDivElement>(null);
  const drawnFile = isPlaceholderData ? undefined : diagram && file.file;
  const failed = file.parts.find(({ state }) => state === 'failed')?.name;
  const shownPlace = useRef('');
  useLayoutEffect(() => {
    const place = `${drawnFile} ${failed}`;
    if (!box.current || !drawnFile || place === shownPlace.current) return;
    shownPlace.current = place;
    centre(box.current, failed);
  }, [drawnFile, failed]);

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
          ref={box}
          style={{ '--width': `${/ width="(\d+)"/.exec(diagram.svg)?.[1]}px` } as CSSProperties}
          onClick={open}
          // The server has escaped every name in it, and the page's policy lets no script in it run.
          dangerouslySetInnerHTML={{ __html: diagram.svg }}
        />
      )}
      {file.parts.length > 0 && <PartTable file={file} onFile={onFile} onLog={onLog} />}
    </div>
  );
}

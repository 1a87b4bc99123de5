import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Dialog } from '../../shared/dialog.js';
import type { Edit, TableSql } from '../protocol.js';
import { edit, editsDone } from '../state/session.js';
import { ask, closeDialog, useFile } from '../state/store.js';
import { TabList } from '../tab-list.js';
import { Failure } from './failure.js';

/** Asks once, of the file with all the edits so far. */
function useReview<Reply>(route: string, request: object = {}): UseQueryResult<Reply> {
  const queryFn = (): Promise<Reply> => editsDone().then(() => ask(route, request));
  return useQuery({ queryKey: [route, request], queryFn, gcTime: 0, refetchOnWindowFocus: false });
}

const LINE_CLASSES: Partial<Record<string, string>> = { '+': 'added', '-': 'removed', '~': 'changed' };

function Diff({ against }: { against: 'saved' | 'HEAD' }): ReactNode {
  const { data: lines, error } = useReview<string[]>('diff', { against });
  if (!lines) return <Failure error={error} />;
  if (!lines.length)
    return <p className="muted">The file does the same as before. Places on the canvas and notes do not count.</p>;
  return (
    <pre className="listing" tabIndex={0}>
      {lines.map((line, index) => (
        <div key={index} className={LINE_CLASSES[line[0]]}>
          {line}
        </div>
      ))}
    </pre>
  );
}

export function DiffDialog(): ReactNode {
  const sides = { 'Since it was saved': 'saved', "Since git's HEAD": 'HEAD' } as const;
  const [side, setSide] = useState<keyof typeof sides>(useFile().isUnsaved ? 'Since it was saved' : "Since git's HEAD");
  const tabs = (Object.keys(sides) as (keyof typeof sides)[]).map((name) => ({ name }));
  return (
    <Dialog title="Changes" isWide onClose={closeDialog}>
      <TabList label="Compared with" tabs={tabs} current={side} onChoose={setSide} />
      <Diff against={sides[side]} />
    </Dialog>
  );
}

export function ConflictDialog(): ReactNode {
  const resolveBy = (choice: Edit): void => void edit(choice).then(closeDialog);
  return (
    <Dialog title="The file has changed on disk" isWide onClose={closeDialog}>
      <p>Saving would make these changes to what is on disk now.</p>
      <Diff against="saved" />
      <footer>
        <button onClick={closeDialog}>Decide later</button>
        <button onClick={() => resolveBy({ action: 'revert' })}>Take the file from disk</button>
        <button onClick={() => resolveBy({ action: 'save', overwrites: true })}>Overwrite it</button>
      </footer>
    </Dialog>
  );
}

export function SqlDialog(): ReactNode {
  const { data, error, isPending } = useReview<TableSql>('sql');
  const { sql = '', problems = [], tables } = data ?? {};
  return (
    <Dialog title="The SQL that the target tables need" isWide onClose={closeDialog}>
      {isPending && <p className="muted">Asking the databases…</p>}
      <Failure error={error} />
      {problems.map((problem) => (
        <p key={problem} className="banner">
          {problem}
        </p>
      ))}
      {data && !sql && !problems.length && (
        <p>{tables ? 'The tables have all that the file needs.' : 'The file writes to no table.'}</p>
      )}
      {sql && (
        <>
          <pre className="listing" tabIndex={0}>
            {sql}
          </pre>
          <footer>
            <button onClick={() => void navigator.clipboard.writeText(sql)}>Copy</button>
          </footer>
        </>
      )}
    </Dialog>
  );
}

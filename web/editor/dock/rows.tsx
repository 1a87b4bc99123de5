import { useMutation } from '@tanstack/react-query';
import { Eye, FlaskConical, RefreshCw } from 'lucide-react';
import { memo, useState, type ReactNode } from 'react';
import { togglePreview } from '../commands.js';
import { Failure } from '../dialogs/failure.js';
import { titleOf } from '../part-title.js';
import { kindOfPart, type NewTestView, type PartId, type Preview } from '../protocol.js';
import { usePreview } from '../state/queries.js';
import { ask, consentOf, setState, useEditor, useFile } from '../state/store.js';

const LIMITS = [20, 100, 1000];

export function Rows(): ReactNode {
  const { isPreviewing } = useEditor(consentOf);
  const part = useEditor(({ selection }) => (selection.length === 1 ? selection[0] : ''));
  const title = titleOf(useFile(), part);
  const [limit, setLimit] = useState(LIMITS[1]);
  if (!isPreviewing) {
    return (
      <div className="empty">
        <p>
          A preview shows the selected step's rows as you edit. It reads the file's inputs and runs its scripts, and
          writes nothing.
        </p>
        <button onClick={() => togglePreview(true)}>
          <Eye /> Start previewing
        </button>
      </div>
    );
  }
  if (title === undefined) return <p className="empty">Select a step or a hop to see its rows.</p>;
  return <PartRows part={part} title={title} limit={limit} onLimit={setLimit} />;
}

interface PartRowsProps {
  part: PartId;
  title: string;
  limit: number;
  onLimit: (limit: number) => void;
}

function PartRows({ part, title, limit, onLimit }: PartRowsProps): ReactNode {
  const { data, error, isFetching, refetch } = usePreview(part, limit);
  const test = useMutation({
    mutationFn: () => ask<NewTestView>('test', { part, limit }),
    onSuccess: ({ file, remarks }) =>
      setState({ message: { notice: `${file} is written. samovar test runs it.`, warnings: remarks } }),
    onError: ({ message }) => setState({ message: { error: message } }),
  });
  const count = data?.rows.length ?? 0;
  return (
    <>
      <div className="status-line">
        <b>{title}</b>
        <span className="muted">
          {isFetching && !data && 'Reading…'}
          {data && `${count === limit ? 'The first ' : ''}${count} ${count === 1 ? 'row' : 'rows'}`}
        </span>
        <span className="gap" />
        <select aria-label="Most rows to show" value={limit} onChange={({ target }) => onLimit(Number(target.value))}>
          {LIMITS.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
        <button
          className="quiet"
          aria-label="Read the rows again"
          title="Read the rows again"
          onClick={() => void refetch()}
        >
          <RefreshCw />
        </button>
        <button
          className="quiet"
          disabled={!data || test.isPending || kindOfPart(part) === 'hop'}
          onClick={() => test.mutate()}
        >
          <FlaskConical /> Make a test
        </button>
      </div>
      <Failure error={error} />
      {data && !error && (
        <div className="scroller" tabIndex={0} aria-busy={isFetching}>
          <RowTable label={`Rows of ${title}`} preview={data} />
        </div>
      )}
    </>
  );
}

const RowTable = memo(function RowTable({ label, preview: { fields, rows } }: { label: string; preview: Preview }) {
  const alignments = fields.map(({ type }) => (/Integer|Number/.test(type) ? 'number' : undefined));
  return (
    <table aria-label={label}>
      <thead>
        <tr>
          {fields.map(({ name, type }, column) => (
            <th key={column} className={alignments[column]}>
              {name} <small>{type}</small>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {row.map((cell, column) => (
              <td key={column} className={alignments[column]}>
                {cell ?? <i>null</i>}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
});

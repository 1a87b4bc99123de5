import { useQuery } from '@tanstack/react-query';
import { ChevronRight, ScrollText } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import type { Failure, LogLine, RunDetails } from '../../../src/service/server/protocol.js';
import { apiQuery } from '../common/queries.js';
import { count } from '../common/words.js';
import type { Branch } from './call-tree.js';
import { LogLines } from './log-lines.js';

const LAST_LINES = 5;

interface FailureCardProps {
  run: RunDetails;
  failure: Failure;
  branch: Branch | undefined;
  onFile: (file: string) => void;
  onLog: (step?: string) => void;
}

/** The way from the run's own file to the step that failed, and that step's message, row and last lines of the log. */
export function FailureCard({
  run,
  failure: { step, message, row },
  branch,
  onFile,
  onLog,
}: FailureCardProps): ReactNode {
  const { data: lines = [] } = useQuery({
    ...apiQuery<LogLine[]>(`runs/${run.id}/log/last`, { step, limit: LAST_LINES }),
    enabled: step !== undefined,
  });
  return (
    <section className="card failure" aria-label="Failure">
      <header>
        <h2>{run.state === 'skipped' ? 'Skipped' : 'Failed in'}</h2>
        <div className="trail">
          {(branch ? [...branch.above, branch.file] : []).map(({ file, name }, i) => (
            <Fragment key={file}>
              {i > 0 && <ChevronRight />}
              <button className="link" title={file} onClick={() => onFile(file)}>
                {name}
              </button>
            </Fragment>
          ))}
          {step !== undefined && (
            <>
              <ChevronRight />
              <strong>{step}</strong>
            </>
          )}
        </div>
        {step !== undefined && (
          <button className="push" onClick={() => onLog(step)}>
            <ScrollText />
            Show its log
          </button>
        )}
      </header>
      <pre className="failure-message">{message}</pre>
      {row && <FailedRow row={row} />}
      {lines.length > 0 && (
        <>
          <h3>Its last lines in the log</h3>
          <LogLines lines={lines} />
        </>
      )}
    </section>
  );
}

function FailedRow({ row: { number, fields } }: { row: NonNullable<Failure['row']> }): ReactNode {
  return (
    <>
      <h3>
        Row {count(number)}, as the step had it
        {fields.some(({ value }) => value === null) && <span> (a field that no step uses may be null)</span>}
      </h3>
      <dl className="facts failed-row">
        {fields.map(({ name, type, value }, i) => (
          <div key={i}>
            <dt title={type}>{name}</dt>
            <dd>{value === null ? <em className="muted">null</em> : <code>{value}</code>}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

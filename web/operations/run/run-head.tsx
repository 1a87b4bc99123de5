import { RotateCw, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunDetails } from '../../../src/service/server/protocol.js';
import { Fact } from '../common/fact.js';
import { taskPath } from '../common/navigation.js';
import { useSession } from '../common/queries.js';
import { isUnderway, StateBadge } from '../common/state.js';
import { count, duration } from '../common/words.js';
import { Time, useZone } from '../common/zone.js';
import { useDialogs } from '../dialogs/dialog-context.js';

export function RunHead({ run }: { run: RunDetails }): ReactNode {
  const { id, task, businessDate, state, canStop, attempts } = run;
  const { isViewer } = useSession();
  const { zone } = useZone();
  const dialogs = useDialogs();
  const hasEnded = !attempts.some((attempt) => isUnderway(attempt.state));
  return (
    <>
      <header className="page-head">
        <h1>
          <Link href={taskPath(task)}>{task}</Link> <span className="muted">for</span> {businessDate}
        </h1>
        <span role="status">
          <StateBadge state={state} />
        </span>
        <div className="actions">
          {!isViewer && !hasEnded && canStop && (
            <button onClick={() => dialogs.stop({ name: `${task} for ${businessDate}`, path: `/api/runs/${id}/stop` })}>
              <Square />
              Stop
            </button>
          )}
          {!hasEnded && !canStop && <span className="muted">Another process has this run.</span>}
          {!isViewer && hasEnded && (
            <button className="primary" onClick={() => dialogs.start({ run: id })}>
              <RotateCw />
              Run again
            </button>
          )}
        </div>
      </header>
      <dl className="facts">
        <Fact name={`Started (${zone})`}>
          <Time at={run.startedAt} />
        </Fact>
        <Fact name="Took">{duration(run.seconds)}</Fact>
        <Fact name="Rows">{run.rows > 0 && count(run.rows)}</Fact>
        <Fact name="Started by">{run.startedBy}</Fact>
        <Fact name="Stopped by">{run.stoppedBy}</Fact>
        <Fact name="Run">
          <code title={id}>{id.slice(0, 8)}</code>
        </Fact>
        <Fact name="Parameters">
          {Object.entries(run.parameters).map(([name, value]) => (
            <code key={name}>
              {name}={value}
            </code>
          ))}
        </Fact>
      </dl>
    </>
  );
}

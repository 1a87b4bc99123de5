import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Run } from '../../../src/service/server/protocol.js';
import { runPath, taskPath } from '../common/navigation.js';
import { StateBadge } from '../common/state.js';
import { count, duration } from '../common/words.js';
import { Time, useZone } from '../common/zone.js';

export function RunTable({ runs, hasTask }: { runs: Run[]; hasTask: boolean }): ReactNode {
  const { zone } = useZone();
  return (
    <table className="runs">
      <thead>
        <tr>
          <th>Status</th>
          {hasTask && <th>Task</th>}
          <th>Business date</th>
          <th>Started ({zone})</th>
          <th className="number">Took</th>
          <th className="number wide-only">Rows</th>
          <th className="wide-only">By</th>
          <th className="message">Message</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td>
              <Link href={runPath(run.id)} className="run-link">
                <StateBadge state={run.state} />
                <span className="unseen">
                  : {run.task} for {run.businessDate}
                </span>
              </Link>
            </td>
            {hasTask && (
              <td className="name">
                <Link href={taskPath(run.task)}>{run.task}</Link>
              </td>
            )}
            <td>
              {run.businessDate} {run.attempt > 1 && <span className="muted">attempt {run.attempt}</span>}
            </td>
            <td className="started">
              <Time at={run.startedAt} />
            </td>
            <td className="number">{duration(run.seconds)}</td>
            <td className="number wide-only">{run.rows ? count(run.rows) : ''}</td>
            <td className="muted wide-only">{run.startedBy}</td>
            <td className="muted message">{run.stoppedBy ? `Stopped by ${run.stoppedBy}.` : run.message}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

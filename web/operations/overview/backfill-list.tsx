import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Backfill } from '../../../src/service/server/protocol.js';
import { taskPath } from '../common/navigation.js';
import { useAction, useSession } from '../common/queries.js';
import { StateBadge, type State } from '../common/state.js';
import { plural, rangeOf } from '../common/words.js';
import { useDialogs } from '../dialogs/dialog-context.js';

export function BackfillList({ backfills }: { backfills: Backfill[] }): ReactNode {
  if (!backfills.length) return undefined;
  return (
    <section className="card" aria-label="Backfills">
      <header>
        <h2>Backfills</h2>
      </header>
      <ul className="items">
        {backfills.map((backfill) => (
          <Item key={backfill.id} backfill={backfill} />
        ))}
      </ul>
    </section>
  );
}

function stateOf({ isActive, done, days, stoppedBy }: Backfill): State {
  if (isActive) return 'running';
  if (done === days) return 'succeeded';
  return stoppedBy ? 'stopped' : 'failed';
}

function Item({ backfill }: { backfill: Backfill }): ReactNode {
  const { id, task, by, from, to, days, done, isActive, problem, stoppedBy } = backfill;
  const { isViewer } = useSession();
  const dialogs = useDialogs();
  const path = `/api/backfills/${id}/stop`;
  const dismiss = useAction(path);
  const end = (): void => (isActive ? dialogs.stop({ name: `the backfill of ${task}`, path }) : dismiss.mutate({}));
  return (
    <li>
      <StateBadge state={stateOf(backfill)} />
      <Link href={taskPath(task)}>{task}</Link>
      <span className="dates">{rangeOf(from, to)}</span>
      <span className="reason" title={problem}>
        <progress max={days} value={done} aria-label="Dates done" /> {done} of {plural(days, 'date')} done. Started by{' '}
        {by}. {stoppedBy ? `Stopped by ${stoppedBy}.` : problem}
      </span>
      {!isViewer && <button onClick={end}>{isActive ? 'Stop' : 'Dismiss'}</button>}
    </li>
  );
}

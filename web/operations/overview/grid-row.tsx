import { memo, useState, type KeyboardEvent, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Day, TaskRow } from '../../../src/service/server/protocol.js';
import { runPath, taskPath } from '../common/navigation.js';
import { useSession } from '../common/queries.js';
import { StateBadge, StateIcon, StateMark } from '../common/state.js';
import { TaskActions } from '../common/task-actions.js';
import { duration, plural } from '../common/words.js';
import { Time } from '../common/zone.js';
import { useDialogs } from '../dialogs/dialog-context.js';

function labelOf(task: string, { date, state }: Day): string {
  return `${task}, ${date}: ${state === 'none' ? 'no run' : state}`;
}

function detailsOf({ run, runs, note }: Day): string[] {
  const figures =
    run && `${duration(run.seconds)}, ${plural(run.rows, 'row')}${runs > 1 ? `, the last of ${runs} runs` : ''}`;
  return [figures, note, run?.message].filter((line): line is string => Boolean(line));
}

/** The cell that a key leads to. */
function cellAfter({ key, currentTarget }: KeyboardEvent<HTMLElement>, index: number): HTMLElement | undefined {
  const row = currentTarget.closest('tr');
  const cellsOf = (each?: Element | null): HTMLElement[] => [
    ...(each?.querySelectorAll<HTMLElement>('.day button') ?? []),
  ];
  const own = cellsOf(row);
  return {
    ArrowLeft: own[index - 1],
    ArrowRight: own[index + 1],
    ArrowUp: cellsOf(row?.previousElementSibling)[index],
    ArrowDown: cellsOf(row?.nextElementSibling)[index],
    Home: own[0],
    End: own[own.length - 1],
  }[key];
}

/** A task's last `width` dates. A date opens its run, and a range or a date without a run opens the backfill's form. */
export const GridRow = memo(function GridRow({ task, width }: { task: TaskRow; width: number }): ReactNode {
  const { name, settings, latest, late, paused, next } = task;
  const follows = settings?.after.length ? `after ${settings.after.join(', ')}` : '';
  const days = task.days.slice(-width);
  const [, navigate] = useLocation();
  const dialogs = useDialogs();
  const canFill = !useSession().isViewer && settings !== undefined;
  const [cursor, setCursor] = useState(width - 2);
  /** Where a range starts. The cursor is its other end. */
  const [anchor, setAnchor] = useState<number>();
  const range =
    canFill && anchor !== undefined && anchor !== cursor ? [anchor, cursor].sort((a, b) => a - b) : undefined;

  function open(index: number): void {
    const { run } = days[index];
    const [from, to] = range ?? [index, index];
    setAnchor(undefined);
    if (run && !range) navigate(runPath(run.id));
    else if (canFill) dialogs.fill({ task: name, from: days[from].date, to: days[to].date });
  }

  function move(event: KeyboardEvent<HTMLElement>, index: number): void {
    const cell = cellAfter(event, index);
    if (event.key === 'Escape') setAnchor(undefined);
    if (!cell) return;
    event.preventDefault();
    const isInRow = cell.closest('tr') === event.currentTarget.closest('tr');
    setAnchor(event.shiftKey && isInRow ? (anchor ?? index) : undefined);
    cell.focus();
  }

  return (
    <tr onMouseLeave={(event) => event.buttons && setAnchor(undefined)}>
      <th scope="row">
        <div className="task-name">
          {latest ? <StateIcon state={latest.state} /> : <span className="lucide" />}
          <Link href={taskPath(name)} title={name}>
            {name}
          </Link>
          {late && <StateBadge state="late" />}
          {paused && <StateBadge state="paused" />}
        </div>
      </th>
      {days.map((day, index) => (
        <td key={day.date} className={range && index >= range[0] && index <= range[1] ? 'day chosen' : 'day'}>
          <button
            aria-label={labelOf(name, day)}
            title={[labelOf(name, day), ...detailsOf(day)].join('\n')}
            tabIndex={index === Math.min(cursor, width - 1) ? 0 : -1}
            onFocus={() => setCursor(index)}
            onKeyDown={(event) => move(event, index)}
            onMouseDown={() => {
              setAnchor(index);
              setCursor(index);
            }}
            onMouseEnter={(event) => event.buttons === 1 && anchor !== undefined && setCursor(index)}
            onMouseUp={() => range && open(index)}
            onClick={() => open(index)}
          >
            <StateMark state={day.state} />
          </button>
        </td>
      ))}
      <td className="next wide-only">
        {!paused && (next ? <Time at={next} isBrief /> : <span title={follows}>{follows}</span>)}
      </td>
      <td className="wide-only">
        <TaskActions task={task} />
      </td>
    </tr>
  );
});

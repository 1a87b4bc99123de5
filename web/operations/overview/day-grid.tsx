import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useSyncExternalStore, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Overview } from '../../../src/service/server/protocol.js';
import { IconButton } from '../common/icon-button.js';
import { useParameters } from '../common/navigation.js';
import { Problem } from '../common/pending.js';
import { overviewQuery, useSession } from '../common/queries.js';
import { SearchBox } from '../common/search-box.js';
import { StateMark } from '../common/state.js';
import { addDays, monthOf, rangeOf } from '../common/words.js';
import { GridRow } from './grid-row.js';

const legend = ['succeeded', 'failed', 'missing', 'running', 'retrying', 'waiting', 'stopped'] as const;

function onResize(listener: () => void): () => void {
  addEventListener('resize', listener);
  return () => removeEventListener('resize', listener);
}

/** How many dates fit beside the names of the tasks. */
function datesThatFit(): number {
  if (innerWidth >= 1240) return 28;
  if (innerWidth >= 1060) return 21;
  return innerWidth >= 600 ? 14 : 7;
}

/** The tasks and their business dates. `present` has the dates up to today. */
export function DayGrid({ present }: { present: Overview }): ReactNode {
  const [{ to, filter = '' }, change] = useParameters();
  const { isViewer } = useSession();
  const width = useSyncExternalStore(onResize, datesThatFit);
  const past = useQuery({ ...overviewQuery({ to }), enabled: Boolean(to), placeholderData: keepPreviousData });
  const overview = (to && past.data) || present;
  const dates = overview.dates.slice(-width);
  const last = dates[dates.length - 1];
  const tasks = overview.tasks.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
  const showUpTo = (date: string): void => change({ to: date < present.today ? date : undefined });

  if (!overview.tasks.length && !to) {
    return (
      <p className="card empty">
        There are no tasks yet. Add some to samovar.yaml, or start one of the <Link href="/files">files</Link>.
      </p>
    );
  }
  return (
    <section className="card" aria-label="Business dates">
      <header>
        <h2>Business dates</h2>
        <SearchBox label="Filter tasks" value={filter} onSearch={(text) => change({ filter: text })} />
        <div className="actions push">
          {to && <button onClick={() => showUpTo(present.today)}>Today</button>}
          <IconButton icon={ChevronLeft} label="Earlier dates" onClick={() => showUpTo(addDays(last, -width))} />
          <span className="muted">{rangeOf(dates[0], last)}</span>
          <IconButton
            icon={ChevronRight}
            label="Later dates"
            isDisabled={!to}
            onClick={() => showUpTo(addDays(last, width))}
          />
        </div>
      </header>
      {to && <Problem error={past.error} />}
      <table className="grid">
        <thead>
          <tr>
            <th scope="col">Task</th>
            {dates.map((date, i) => (
              <DateHeading
                key={date}
                date={date}
                hasMonth={date.endsWith('-01') || (i === 0 && !dates[1].endsWith('-01'))}
              />
            ))}
            <th scope="col" className="wide-only">
              Next run
            </th>
            <th scope="col" className="wide-only">
              <span className="unseen">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {tasks.map((task) => (
            <GridRow key={task.name} task={task} width={width} />
          ))}
        </tbody>
      </table>
      {!tasks.length && <p className="empty">No task matches.</p>}
      <footer className="legend">
        {legend.map((state) => (
          <span key={state}>
            <StateMark state={state} />
            {state}
          </span>
        ))}
        {!isViewer && (
          <span className="push wide-only">To fill a range, drag across it, or use Shift and the arrow keys.</span>
        )}
      </footer>
    </section>
  );
}

function DateHeading({ date, hasMonth }: { date: string; hasMonth: boolean }): ReactNode {
  const isWeekend = new Date(date).getUTCDay() % 6 === 0;
  return (
    <th scope="col" className={isWeekend ? 'day weekend' : 'day'} title={date}>
      {hasMonth && <span className="month">{monthOf(date)}</span>}
      {Number(date.slice(8))}
    </th>
  );
}

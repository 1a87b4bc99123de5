import { CircleCheck } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Day, Overview, Run, TaskRow } from '../../../src/service/server/protocol.js';
import { runPath, taskPath } from '../common/navigation.js';
import { useSession } from '../common/queries.js';
import { isGap, isUnderway, StateBadge, type State } from '../common/state.js';
import { plural, rangeOf } from '../common/words.js';
import { Time } from '../common/zone.js';
import { useDialogs } from '../dialogs/dialog-context.js';

const FIRST_ITEMS = 6;

/** The dates of a task of samovar.yaml that still need a run, except those whose failure is listed on its own. */
function gapsOf({ days, settings }: TaskRow, failures: Run[]): Day[] {
  return settings ? days.filter((day) => isGap(day) && !failures.some(({ id }) => id === day.run?.id)) : [];
}

/** Such as "2 failed, 1 late". It is empty if all is well. */
export function headlineOf({ failures, tasks }: Overview): string {
  const amounts = {
    failed: failures.length,
    late: tasks.filter(({ late }) => late).length,
    missing: tasks.flatMap((task) => gapsOf(task, failures)).length,
  };
  return Object.entries(amounts)
    .flatMap(([word, amount]) => (amount ? `${amount} ${word}` : []))
    .join(', ');
}

/** What has failed, what is late, and what is missing. */
export function Attention({ overview }: { overview: Overview }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const { failures, tasks, dates } = overview;
  const items = [
    ...failures.map((run) => <Failed key={run.id} run={run} />),
    ...tasks.flatMap((task) => (task.late ? <Late key={`late ${task.name}`} task={task} {...task.late} /> : [])),
    ...tasks.flatMap((task) => {
      const gaps = gapsOf(task, failures);
      return gaps.length ? <Missing key={`missing ${task.name}`} task={task} gaps={gaps} /> : [];
    }),
  ];
  if (!items.length) {
    return (
      <p className="all-well">
        <CircleCheck />
        No failure is open, nothing is late, and none of the last {dates.length} dates is missing.
      </p>
    );
  }
  return (
    <section className="card" aria-label="Needs attention">
      <header>
        <h2>Needs attention</h2>
        <span className="muted">{headlineOf(overview)}</span>
        {items.length > FIRST_ITEMS && (
          <button className="quiet push" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Show fewer' : `Show all ${items.length}`}
          </button>
        )}
      </header>
      <ul className="items">{showsAll ? items : items.slice(0, FIRST_ITEMS)}</ul>
    </section>
  );
}

interface ItemProps {
  state: State;
  task: string;
  href: string;
  dates: string;
  action?: { word: string; run: () => void };
  children: ReactNode;
}

function Item({ state, task, href, dates, action, children }: ItemProps): ReactNode {
  const { isViewer } = useSession();
  return (
    <li>
      <StateBadge state={state} />
      <Link href={href}>{task}</Link>
      <span className="dates">{dates}</span>
      <span className="reason">{children}</span>
      {action && !isViewer && (
        <button aria-label={`${action.word}: ${task}, ${dates}`} onClick={action.run}>
          {action.word}
        </button>
      )}
    </li>
  );
}

function Failed({ run: { id, task, state, businessDate, message, retryAt } }: { run: Run }): ReactNode {
  const dialogs = useDialogs();
  const action = retryAt ? undefined : { word: 'Run again', run: () => dialogs.start({ run: id }) };
  return (
    <Item state={state} task={task} href={runPath(id)} dates={businessDate} action={action}>
      {retryAt > 0 && (
        <>
          The next attempt starts at <Time at={retryAt} isBrief />.{' '}
        </>
      )}
      <span title={message}>{message}</span>
    </Item>
  );
}

function Late({ task: { name, days }, date, at }: { task: TaskRow; date: string; at: number }): ReactNode {
  const dialogs = useDialogs();
  const day = days.find((each) => each.date === date);
  const isComing = day?.run && isUnderway(day.state);
  const action = isComing ? undefined : { word: 'Fill', run: () => dialogs.fill({ task: name, from: date, to: date }) };
  return (
    <Item state="late" task={name} href={day?.run ? runPath(day.run.id) : taskPath(name)} dates={date} action={action}>
      It had to succeed by <Time at={at} isBrief />. {isComing ? `It is ${day.state}.` : day?.note}
    </Item>
  );
}

function Missing({ task, gaps }: { task: TaskRow; gaps: Day[] }): ReactNode {
  const dialogs = useDialogs();
  const range = { task: task.name, from: gaps[0].date, to: gaps[gaps.length - 1].date };
  const unrun = gaps.filter(({ run }) => !run).length;
  const amounts = [
    unrun && `${plural(unrun, 'date')} without a run`,
    gaps.length - unrun && `${plural(gaps.length - unrun, 'date')} whose run did not succeed`,
  ];
  const action = { word: 'Fill', run: () => dialogs.fill(range) };
  return (
    <Item
      state="missing"
      task={task.name}
      href={taskPath(task.name)}
      dates={rangeOf(range.from, range.to)}
      action={action}
    >
      {amounts.filter(Boolean).join(', and ')}.{task.paused && ' The task is paused.'}
    </Item>
  );
}

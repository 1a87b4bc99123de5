import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { TaskRow } from '../../../src/service/server/protocol.js';
import { Fact } from '../common/fact.js';
import { runPath, taskPath, useParameters, useTitle } from '../common/navigation.js';
import { Pending } from '../common/pending.js';
import { overviewQuery } from '../common/queries.js';
import { StateBadge } from '../common/state.js';
import { TaskActions } from '../common/task-actions.js';
import { count, duration } from '../common/words.js';
import { Time } from '../common/zone.js';
import { RunList } from '../history/run-list.js';
import { BackfillList } from '../overview/backfill-list.js';
import { TrendChart } from './trend-chart.js';
import './task.css';

const periods = ['4', '12', '26', '52'];

export function TaskPage(): ReactNode {
  const [{ name = '', weeks = periods[1] }, change] = useParameters();
  const { data, error } = useQuery({
    ...overviewQuery({ task: name, days: 7 * Number(weeks) }),
    placeholderData: keepPreviousData,
  });
  const task = data?.tasks.find((each) => each.name === name);
  useTitle(task?.latest ? `${name}: ${task.latest.state}` : name);
  if (!data || !task) return <Pending error={error} />;
  return (
    <>
      <header className="page-head">
        <h1>{name}</h1>
        {task.latest && <StateBadge state={task.latest.state} />}
        {task.late && <StateBadge state="late" />}
        {task.paused && <StateBadge state="paused" />}
        <TaskActions task={task} hasWords />
      </header>
      <Facts task={task} />
      <BackfillList backfills={data.backfills.filter((backfill) => backfill.task === name)} />
      <section className="card" aria-label="Trend">
        <header>
          <h2>The last run of each business date</h2>
          <select
            className="push"
            aria-label="Period"
            value={weeks}
            onChange={(event) => change({ weeks: event.target.value })}
          >
            {periods.map((period) => (
              <option key={period} value={period}>
                {period} weeks
              </option>
            ))}
          </select>
        </header>
        <div className="trends">
          <TrendChart title="Time" days={task.days} figure="seconds" format={duration} />
          <TrendChart title="Rows" days={task.days} figure="rows" format={count} />
        </div>
      </section>
      <RunList key={name} ofTask={name} />
    </>
  );
}

function Facts({ task: { settings, latest, next, paused } }: { task: TaskRow }): ReactNode {
  if (!settings) return <p className="muted">samovar.yaml has no task of this name.</p>;
  const { file, schedules, after, zone, deadline } = settings;
  return (
    <dl className="facts">
      <Fact name="File">{file}</Fact>
      <Fact name={`Schedule (${zone})`}>
        {schedules.map((schedule) => (
          <code key={schedule}>{schedule}</code>
        ))}
      </Fact>
      <Fact name="After">
        {after.map((name) => (
          <Link key={name} href={taskPath(name)}>
            {name}
          </Link>
        ))}
      </Fact>
      <Fact name={`Deadline (${zone})`}>{deadline}</Fact>
      <Fact name="Latest date">{latest && <Link href={runPath(latest.id)}>{latest.businessDate}</Link>}</Fact>
      <Fact name="Next run">{next && !paused && <Time at={next} />}</Fact>
      <Fact name={`Paused by ${paused?.by}`}>{paused && <Time at={paused.at} />}</Fact>
    </dl>
  );
}

import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Runner } from './runner.js';
import type { Scheduler } from './scheduler.js';

/** Prometheus metrics of the runs since the server started. The last successes come from the history. */
export function metricsOf(runner: Runner, scheduler: Scheduler): Registry {
  const registry = new Registry();
  const metric = (
    name: string,
    help: string,
    ...labelNames: string[]
  ): ConstructorParameters<typeof Counter>[0] & { collect?: never } => ({
    name: `samovar_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const runs = new Counter(metric('runs_total', 'Runs that have ended, by their last attempt.', 'task', 'status'));
  const rows = new Counter(metric('rows_total', 'Rows that steps handled.', 'task', 'counter'));
  new Gauge({
    ...metric('last_success_timestamp_seconds', 'When a task last succeeded.', 'task'),
    async collect() {
      // While the history cannot be read, the last values stay. The scheduler logs the cause.
      const states = await runner.history.tasks.states().catch(() => []);
      for (const [task, { succeededAt }] of states) if (succeededAt) this.set({ task }, succeededAt / 1000);
    },
  });
  const seconds = new Histogram({
    ...metric('run_duration_seconds', 'How long the last attempt took.', 'task'),
    buckets: [1, 10, 60, 300, 900, 3600, 14_400],
  });
  new Gauge({
    ...metric('active_runs', 'Runs that are under way.', 'status'),
    collect() {
      const running = runner.runs.filter(({ status }) => status === 'running').length;
      this.set({ status: 'running' }, running);
      this.set({ status: 'waiting' }, runner.runs.length - running);
    },
  });
  new Gauge({
    ...metric('next_run_timestamp_seconds', 'When a schedule next fires.', 'task'),
    collect() {
      this.reset();
      for (const [task, instant] of scheduler.next) if (instant < Infinity) this.set({ task }, instant / 1000);
    },
  });

  runner.onFinished = ({ task, status, startedAt, seenAt, steps }) => {
    runs.inc({ task, status });
    seconds.observe({ task }, (seenAt - startedAt) / 1000);
    for (const counter of ['input', 'output', 'updated', 'rejected'] as const)
      for (const step of steps) rows.inc({ task, counter }, step[counter]);
  };
  return registry;
}

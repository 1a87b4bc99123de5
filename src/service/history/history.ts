import { appendChunks, LogStore, type StoredChunk } from './log-store.js';
import { RunQueries, SILENCE_MILLIS } from './run-queries.js';
import { columns, isActive, summaryKeys, type RunRecord, type RunSummary } from './run-record.js';
import { ScheduleStore } from './schedule-store.js';
import { Store } from './store.js';
import { noteTask, TaskStore } from './task-store.js';

const CHANGING = ['name', 'status', 'seen_at', 'retry_at', 'stopped_by', 'row_count', 'message', 'details'];
const UPSERT = `INSERT INTO samovar_runs (${Object.values(columns).join(', ')}, details)
  VALUES (${summaryKeys.map(() => '?').join(', ')}, ?)
  ON CONFLICT (id) DO UPDATE SET ${CHANGING.map((column) => `${column} = excluded.${column}`).join(', ')}`;

/** The recorded runs, with their statistics and logs, and the state of their tasks. */
export class History {
  readonly runs: RunQueries;
  readonly logs: LogStore;
  readonly tasks: TaskStore;
  readonly schedules: ScheduleStore;

  private constructor(private readonly store: Store) {
    this.runs = new RunQueries(store.sql);
    this.logs = new LogStore(store.sql);
    this.tasks = new TaskStore(store.sql);
    this.schedules = new ScheduleStore(store);
  }

  static async open(location: string): Promise<History> {
    return new History(await Store.open(location));
  }

  get location(): string {
    return this.store.location;
  }

  /** Saves a run's current state and appends to its log. */
  save(run: RunRecord, log: readonly StoredChunk[] = []): Promise<void> {
    const { id, task, businessDate, status, seenAt } = run;
    const cells = summaryKeys.map((key) => run[key]);
    const details = JSON.stringify(Object.fromEntries(Object.entries(run).filter(([key]) => !(key in columns))));
    const hasEnded = !isActive(run);
    return this.store.transaction(async (sql) => {
      await sql(UPSERT, ...cells, details);
      await appendChunks(sql, id, log);
      if (status === 'succeeded')
        await sql('INSERT INTO samovar_days VALUES (?, ?) ON CONFLICT DO NOTHING', task, businessDate);
      else if (status !== 'skipped' && status !== 'waiting')
        await sql('DELETE FROM samovar_days WHERE task = ? AND business_date = ?', task, businessDate);
      if (hasEnded) await noteTask(sql, task, businessDate, status === 'succeeded' ? seenAt : 0);
    });
  }

  /** Notes that a failed run no longer waits for its next attempt: that has started, or someone has stopped it. */
  async endWait({ id, stoppedBy }: RunSummary): Promise<void> {
    await this.store.sql('UPDATE samovar_runs SET retry_at = 0, stopped_by = ? WHERE id = ?', stoppedBy, id);
  }

  /** Whether the latest run for a date succeeded. The answer remains after the run itself has been pruned. */
  async hasSucceeded(task: string, date: string): Promise<boolean> {
    const rows = await this.store.sql('SELECT 1 FROM samovar_days WHERE task = ? AND business_date = ?', task, date);
    return rows.length > 0;
  }

  /** Lists runs, the latest first. */
  list(limit: number, task?: string): Promise<RunSummary[]> {
    return this.runs.search({ task }, limit);
  }

  /** Deletes all but the latest runs of a task. */
  prune(task: string, keep: number): Promise<void> {
    const old = `SELECT id FROM samovar_runs WHERE task = ? AND (status NOT IN ('waiting', 'running') OR seen_at < ?)
      AND id NOT IN (SELECT id FROM samovar_runs WHERE task = ? ORDER BY started_at DESC LIMIT ?)`;
    const values = [task, Date.now() - SILENCE_MILLIS, task, keep];
    return this.store.transaction(async (sql) => {
      await sql(`DELETE FROM samovar_logs WHERE run IN (${old})`, ...values);
      await sql(`DELETE FROM samovar_runs WHERE id IN (${old})`, ...values);
    });
  }

  close(): Promise<void> {
    return this.store.close();
  }
}

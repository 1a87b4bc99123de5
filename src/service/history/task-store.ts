import type { Sql } from './sql.js';

/** What the history knows of a task, whichever of its runs it still keeps. */
export interface TaskState {
  /** The first business date that it has run or been scheduled for. Earlier dates are not missing. */
  firstDate: string;
  /** When it last succeeded, or 0. */
  succeededAt: number;
  paused?: { at: number; by: string };
}

/** Notes a business date of a task, and the time of a success if there was one. */
export async function noteTask(sql: Sql, task: string, date: string, succeededAt = 0): Promise<void> {
  const better = (column: string, comparison: '<' | '>'): string =>
    `${column} = CASE WHEN excluded.${column} ${comparison} known.${column} THEN excluded.${column} ELSE known.${column} END`;
  await sql(
    `INSERT INTO samovar_tasks AS known (task, first_date, succeeded_at) VALUES (?, ?, ?) ON CONFLICT (task) DO UPDATE
     SET ${better('first_date', '<')}, ${better('succeeded_at', '>')}`,
    ...[task, date, succeededAt],
  );
}

export class TaskStore {
  constructor(private readonly sql: Sql) {}

  async states(): Promise<Map<string, TaskState>> {
    const rows = await this.sql<[string, string, number, number, string]>(
      'SELECT task, first_date, succeeded_at, paused_at, paused_by FROM samovar_tasks',
    );
    return new Map(
      rows.map(([task, firstDate, succeededAt, at, by]) => [
        task,
        { firstDate, succeededAt, paused: at ? { at, by } : undefined },
      ]),
    );
  }

  /** Notes that a task is to run from a business date on. */
  expect(task: string, date: string): Promise<void> {
    return noteTask(this.sql, task, date);
  }

  /** Without `paused`, it resumes the task. */
  async setPaused(task: string, paused?: TaskState['paused']): Promise<void> {
    const update = 'UPDATE samovar_tasks SET paused_at = ?, paused_by = ? WHERE task = ?';
    await this.sql(update, paused?.at ?? 0, paused?.by ?? '', task);
  }

  /** Tells for a range of dates whether a task's latest run for one of them succeeded. */
  async successes(from: string, to: string): Promise<(task: string, date: string) => boolean> {
    const days = 'SELECT business_date, task FROM samovar_days WHERE business_date BETWEEN ? AND ?';
    const known = new Set((await this.sql<[string, string]>(days, from, to)).map(([date, task]) => date + task));
    return (task, date) => known.has(date + task);
  }
}

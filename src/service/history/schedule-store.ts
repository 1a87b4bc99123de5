import { businessDateOf, scheduleTimeFor, type ScheduleTime } from '../../project/task-dates.js';
import { DAY } from '../../values/zone.js';
import type { Sql } from './sql.js';
import type { Store } from './store.js';

export interface DueRun {
  task: string;
  time: ScheduleTime;
}

/** The scheduler's state that survives a restart. If several servers share it, only one starts each run. */
export class ScheduleStore {
  constructor(private readonly store: Store) {}

  /** Returns when a schedule last fired. For a new schedule, that is `now`. */
  async lastFired(task: string, now: number): Promise<number> {
    await this.store.sql('INSERT INTO samovar_schedules VALUES (?, ?) ON CONFLICT DO NOTHING', task, now);
    return (await this.store.sql<[number]>('SELECT fired_at FROM samovar_schedules WHERE task = ?', task))[0][0];
  }

  /** Advances a schedule and marks its runs as due, unless another server has already done so. Returns whether it did. */
  fire(task: string, from: number, to: number, times: ScheduleTime[], keepsEarlier: boolean): Promise<boolean> {
    return this.store.transaction(async (sql) => {
      const move = 'UPDATE samovar_schedules SET fired_at = ? WHERE task = ? AND fired_at = ? RETURNING task';
      if (!(await sql(move, to, task, from)).length) return false;
      for (const time of times) await add(sql, { task, time }, keepsEarlier);
      return true;
    });
  }

  /** Makes a schedule start afresh, so that none of its times before `now` counts as missed. */
  async restart(task: string, now: number): Promise<void> {
    await this.store.sql('UPDATE samovar_schedules SET fired_at = ? WHERE task = ?', now, task);
  }

  add(due: DueRun): Promise<void> {
    return this.store.transaction((sql) => add(sql, due, false));
  }

  /** Lists the runs that are due, the earliest first. */
  async due(): Promise<DueRun[]> {
    const rows = await this.store.sql<[string, number]>('SELECT task, schedule_time FROM samovar_due ORDER BY 2, 1');
    return rows.map(([task, time]) => ({ task, time }));
  }

  /** Removes a due run. Returns false if another server has claimed it first. */
  async claim({ task, time }: DueRun): Promise<boolean> {
    const remove = 'DELETE FROM samovar_due WHERE task = ? AND schedule_time = ? RETURNING task';
    return (await this.store.sql(remove, task, time)).length > 0;
  }
}

/** Without `keepsEarlier`, the run replaces those that are still waiting for the same business date. */
async function add(sql: Sql, { task, time }: DueRun, keepsEarlier: boolean): Promise<void> {
  const day = scheduleTimeFor(businessDateOf(time));
  const replace = 'DELETE FROM samovar_due WHERE task = ? AND schedule_time >= ? AND schedule_time < ?';
  if (!keepsEarlier) await sql(replace, task, day, day + DAY);
  await sql('INSERT INTO samovar_due VALUES (?, ?) ON CONFLICT DO NOTHING', task, time);
}

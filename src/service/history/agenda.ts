import { businessDateOf, scheduleTimeFor, type ScheduleTime } from '../../project/task-dates.js';
import { DAY } from '../../values/zone.js';
import type { Sql, Store } from './store.js';

export interface DueRun {
  task: string;
  time: ScheduleTime;
}

/** What the scheduler must remember across a restart. Servers that share it start each run once between them. */
export class Agenda {
  constructor(private readonly store: Store) {}

  /** When a schedule last fired. A new one counts from `now`. */
  async lastFired(task: string, now: number): Promise<number> {
    await this.store.sql('INSERT INTO samovar_schedules VALUES (?, ?) ON CONFLICT DO NOTHING', task, now);
    return (await this.store.sql<[number]>('SELECT fired_at FROM samovar_schedules WHERE task = ?', task))[0][0];
  }

  /** Moves a schedule on and makes runs due, unless another server has done so. */
  fire(task: string, from: number, to: number, times: ScheduleTime[], keepsEarlier: boolean): Promise<void> {
    return this.store.transaction(async (sql) => {
      const move = 'UPDATE samovar_schedules SET fired_at = ? WHERE task = ? AND fired_at = ? RETURNING task';
      if (!(await sql(move, to, task, from)).length) return;
      for (const time of times) await add(sql, { task, time }, keepsEarlier);
    });
  }

  add(due: DueRun): Promise<void> {
    return this.store.transaction((sql) => add(sql, due, false));
  }

  /** The earliest first. */
  async due(): Promise<DueRun[]> {
    const rows = await this.store.sql<[string, number]>('SELECT task, schedule_time FROM samovar_due ORDER BY 2, 1');
    return rows.map(([task, time]) => ({ task, time }));
  }

  /** Takes a run off the agenda, and says whether it was still there. */
  async claim({ task, time }: DueRun): Promise<boolean> {
    const remove = 'DELETE FROM samovar_due WHERE task = ? AND schedule_time = ? RETURNING task';
    return (await this.store.sql(remove, task, time)).length > 0;
  }
}

/** Unless they are kept, a run replaces those that still wait for the same business date. */
async function add(sql: Sql, { task, time }: DueRun, keepsEarlier: boolean): Promise<void> {
  const day = scheduleTimeFor(businessDateOf(time));
  const replace = 'DELETE FROM samovar_due WHERE task = ? AND schedule_time >= ? AND schedule_time < ?';
  if (!keepsEarlier) await sql(replace, task, day, day + DAY);
  await sql('INSERT INTO samovar_due VALUES (?, ?) ON CONFLICT DO NOTHING', task, time);
}

import { digestOf, type RunRecord } from './run-record.js';
import type { Sql } from './sql.js';

type Change = string | ((sql: Sql) => Promise<void>);

const RUNS_AT_A_TIME = 500;

/** Each list upgrades the store to the next format. Never edit a list that has been released. */
const migrations: Change[][] = [
  [
    `CREATE TABLE samovar_runs (
      id TEXT PRIMARY KEY, task TEXT NOT NULL, file TEXT NOT NULL, name TEXT NOT NULL, business_date TEXT NOT NULL,
      attempt BIGINT NOT NULL, status TEXT NOT NULL, started_at BIGINT NOT NULL, seen_at BIGINT NOT NULL,
      details TEXT NOT NULL)`,
    'CREATE INDEX samovar_runs_of_task ON samovar_runs (task, started_at)',
    'CREATE INDEX samovar_runs_by_start ON samovar_runs (started_at)',
    `CREATE TABLE samovar_logs (
      run TEXT NOT NULL, end_line BIGINT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (run, end_line))`,
    'CREATE TABLE samovar_days (task TEXT NOT NULL, business_date TEXT NOT NULL, PRIMARY KEY (task, business_date))',
    'CREATE TABLE samovar_schedules (task TEXT PRIMARY KEY, fired_at BIGINT NOT NULL)',
    'CREATE TABLE samovar_due (task TEXT NOT NULL, schedule_time BIGINT NOT NULL, PRIMARY KEY (task, schedule_time))',
  ],
  // The new columns have defaults, so that a run which an older release has under way can still record its end.
  [
    "ALTER TABLE samovar_runs ADD first_attempt TEXT NOT NULL DEFAULT ''",
    'ALTER TABLE samovar_runs ADD retry_at BIGINT NOT NULL DEFAULT 0',
    "ALTER TABLE samovar_runs ADD started_by TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE samovar_runs ADD stopped_by TEXT NOT NULL DEFAULT ''",
    'ALTER TABLE samovar_runs ADD row_count BIGINT NOT NULL DEFAULT 0',
    "ALTER TABLE samovar_runs ADD message TEXT NOT NULL DEFAULT ''",
    addDigests,
    'CREATE INDEX samovar_runs_of_day ON samovar_runs (task, business_date, started_at, status)',
    'CREATE INDEX samovar_runs_by_day ON samovar_runs (business_date, task, started_at, status)',
    `UPDATE samovar_runs SET first_attempt = COALESCE((
      SELECT id FROM samovar_runs earlier
      WHERE task = samovar_runs.task AND business_date = samovar_runs.business_date
        AND started_at <= samovar_runs.started_at AND attempt = 1 AND status = 'failed'
      ORDER BY started_at DESC LIMIT 1), '') WHERE attempt > 1`,
    `CREATE TABLE samovar_tasks (
      task TEXT PRIMARY KEY, first_date TEXT NOT NULL, succeeded_at BIGINT NOT NULL DEFAULT 0,
      paused_at BIGINT NOT NULL DEFAULT 0, paused_by TEXT NOT NULL DEFAULT '')`,
    `INSERT INTO samovar_tasks (task, first_date, succeeded_at) SELECT task, MIN(business_date), MAX(succeeded_at) FROM (
      SELECT task, business_date, CASE WHEN status = 'succeeded' THEN seen_at ELSE 0 END AS succeeded_at FROM samovar_runs
      UNION ALL SELECT task, business_date, 0 FROM samovar_days) known GROUP BY task`,
  ],
];

const HISTORY_FORMAT = migrations.length;

export async function migrate(sql: Sql): Promise<void> {
  const rows = await sql<[number]>('SELECT version FROM samovar_format');
  const version = rows.at(0)?.[0] ?? 0;
  if (version === HISTORY_FORMAT) return;
  if (version > HISTORY_FORMAT)
    throw new Error(`It has format ${version}, from a later samovar. This one reads up to ${HISTORY_FORMAT}.`);
  for (const change of migrations.slice(version).flat()) await (typeof change === 'string' ? sql(change) : change(sql));
  await sql('DELETE FROM samovar_format');
  await sql('INSERT INTO samovar_format VALUES (?)', HISTORY_FORMAT);
}

/** Fills in the rows and the message of each run from its details. */
async function addDigests(sql: Sql): Promise<void> {
  const next = `SELECT id, details FROM samovar_runs WHERE id > ? ORDER BY id LIMIT ${RUNS_AT_A_TIME}`;
  for (let lastId = ''; ;) {
    const runs = await sql<[string, string]>(next, lastId);
    if (!runs.length) return;
    const digests = runs.map(([id, details]) => ({ id, ...digestOf(JSON.parse(details) as RunRecord) }));
    await sql(
      `WITH digests (run, total, said) AS (VALUES ${runs.map(() => '(?, CAST(? AS BIGINT), ?)').join()})
       UPDATE samovar_runs SET row_count = total, message = said FROM digests WHERE id = run`,
      ...digests.flatMap(({ id, rows, message }) => [id, rows, message]),
    );
    lastId = runs[runs.length - 1][0];
  }
}

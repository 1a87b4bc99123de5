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
    fillNewColumns,
    'CREATE INDEX samovar_runs_of_day ON samovar_runs (task, business_date, started_at, status)',
    'CREATE INDEX samovar_runs_by_day ON samovar_runs (business_date, task, started_at, status)',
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

/** Gives each run its rows and message from its details, and its first attempt. */
async function fillNewColumns(sql: Sql): Promise<void> {
  const firstAttempts = await findFirstAttempts(sql);
  const next = `SELECT id, details FROM samovar_runs WHERE id > ? ORDER BY id LIMIT ${RUNS_AT_A_TIME}`;
  for (let previousId = ''; ;) {
    const runs = await sql<[string, string]>(next, previousId);
    if (!runs.length) return;
    const lastId = runs[runs.length - 1][0];
    const cells = runs.flatMap(([id, details]) => {
      const { rows, message } = digestOf(JSON.parse(details) as RunRecord);
      return [id, rows, message, firstAttempts.get(id) ?? ''];
    });
    // Without the range of ids, PostgreSQL may read the whole table for each batch.
    await sql(
      `WITH found (run, total, said, origin) AS (VALUES ${runs.map(() => '(?, CAST(? AS BIGINT), ?, ?)').join()})
       UPDATE samovar_runs SET row_count = total, message = said, first_attempt = origin FROM found
       WHERE id = run AND id > ? AND id <= ?`,
      ...[...cells, previousId, lastId],
    );
    previousId = lastId;
  }
}

/** Format 1 does not say which attempts belong together. A retry is taken to follow its date's last failed first attempt. */
async function findFirstAttempts(sql: Sql): Promise<Map<string, string>> {
  const runs = await sql<[string, string, number]>(
    "SELECT id, business_date || task, attempt FROM samovar_runs WHERE attempt > 1 OR status = 'failed' ORDER BY started_at, attempt",
  );
  const lastOfDay = new Map<string, string>();
  const firstAttempts = new Map<string, string>();
  for (const [id, day, attempt] of runs) {
    if (attempt === 1) lastOfDay.set(day, id);
    else firstAttempts.set(id, lastOfDay.get(day) ?? '');
  }
  return firstAttempts;
}

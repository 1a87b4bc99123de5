import { columns, isActive, summaryKeys, type RunRecord, type RunStatus, type RunSummary } from './run-record.js';
import type { Cell, Sql } from './sql.js';

/** If a run's record is not updated for this long, the process that recorded it is taken to be dead. */
export const SILENCE_MILLIS = 60_000;
const LOST_RUN_MESSAGE = 'The process that ran it ended without a word.';

const COLUMNS = Object.values(columns).join(', ');
const IS_ACTIVE = "status IN ('waiting', 'running')";
const SEARCHED = ['id', 'task', 'name', 'file', 'business_date', 'started_by', 'message'];

export interface RunFilter {
  task?: string;
  status?: RunStatus;
  /** The first and last business date. */
  from?: string;
  to?: string;
  /** Words that must each be in the id, task, name, file, business date, starter or message. */
  words?: string;
}

/** The latest run of a task for a business date, and how many that date has. Skipped runs do not count. */
export interface RunsOfDay {
  latest: RunSummary;
  count: number;
}

function fromCells(cells: Cell[]): RunSummary {
  const run = Object.fromEntries(summaryKeys.map((key, i) => [key, cells[i] ?? ''])) as unknown as RunSummary;
  const lostBefore = Date.now() - SILENCE_MILLIS;
  run.firstAttempt ||= run.id;
  if (run.retryAt < lostBefore) run.retryAt = 0;
  return isActive(run) && run.seenAt < lostBefore ? { ...run, status: 'failed', message: LOST_RUN_MESSAGE } : run;
}

function conditionsOf({ task, status, from, to, words = '' }: RunFilter): [string, ...Cell[]][] {
  const conditions: [string, ...Cell[]][] = [['1 = 1']];
  const lostBefore = Date.now() - SILENCE_MILLIS;
  if (task !== undefined) conditions.push(['task = ?', task]);
  if (from) conditions.push(['business_date >= ?', from]);
  if (to) conditions.push(['business_date <= ?', to]);
  if (status)
    conditions.push([`CASE WHEN ${IS_ACTIVE} AND seen_at < ? THEN 'failed' ELSE status END = ?`, lostBefore, status]);
  for (const word of words.match(/\S+/g) ?? []) {
    const pattern = `%${word.replace(/[!%_]/g, '!$&')}%`;
    conditions.push([`LOWER(${SEARCHED.join(" || ' ' || ")}) LIKE LOWER(?) ESCAPE '!'`, pattern]);
  }
  return conditions;
}

/** Reads the recorded runs. */
export class RunQueries {
  constructor(private readonly sql: Sql) {}

  /** Lists runs, the latest first. */
  search(filter: RunFilter, limit: number, offset = 0): Promise<RunSummary[]> {
    const conditions = conditionsOf(filter);
    return this.#select(
      `${conditions.map(([text]) => text).join(' AND ')} ORDER BY started_at DESC, attempt DESC LIMIT ? OFFSET ?`,
      ...conditions.flatMap(([, ...values]) => values),
      limit,
      offset,
    );
  }

  /** Finds a run by its id, or by a unique prefix of the id. */
  async find(id: string): Promise<RunRecord | undefined> {
    if (!/^[\da-f-]{4,36}$/.test(id)) return undefined;
    const rows = await this.sql<[string, ...Cell[]]>(
      `SELECT details, ${COLUMNS} FROM samovar_runs WHERE id ${id.length === 36 ? '=' : 'LIKE'} ? LIMIT 2`,
      id.length === 36 ? id : `${id}%`,
    );
    if (rows.length !== 1) return undefined;
    const [details, ...cells] = rows[0];
    const run = { ...fromCells(cells), ...(JSON.parse(details) as Omit<RunRecord, keyof RunSummary>) };
    return run.status === 'failed' ? { failure: { file: run.file, message: LOST_RUN_MESSAGE }, ...run } : run;
  }

  /** A run and the other attempts that belong with it, in order. */
  attemptsOf({ task, businessDate, firstAttempt }: RunSummary): Promise<RunSummary[]> {
    const condition = 'task = ? AND business_date = ? AND (id = ? OR first_attempt = ?) ORDER BY attempt';
    return this.#select(condition, task, businessDate, firstAttempt, firstAttempt);
  }

  /** The latest run for the last business date up to `to` that has any. When it ran does not matter. */
  async latest(task: string, to: string): Promise<RunSummary | undefined> {
    const order = 'ORDER BY business_date DESC, started_at DESC LIMIT 1';
    return (await this.#select(`task = ? AND business_date <= ? AND status <> 'skipped' ${order}`, task, to)).at(0);
  }

  /** The runs that started after an instant and failed, and that no later run for their date has followed. */
  failedSince(instant: number, limit: number): Promise<RunSummary[]> {
    return this.#select(
      `started_at > ? AND (status = 'failed' OR ${IS_ACTIVE} AND seen_at < ?) AND NOT EXISTS (
        SELECT 1 FROM samovar_runs later WHERE task = samovar_runs.task AND business_date = samovar_runs.business_date
          AND started_at > samovar_runs.started_at AND status <> 'skipped') ORDER BY started_at DESC LIMIT ?`,
      ...[instant, Date.now() - SILENCE_MILLIS, limit],
    );
  }

  /** Sums up the runs of each business date in a range, for one task or for all. */
  async days(from: string, to: string, task?: string): Promise<RunsOfDay[]> {
    const rows = await this.sql<[number, ...Cell[]]>(
      `SELECT total, ${COLUMNS} FROM (
        SELECT task AS day_task, business_date AS day_date, MAX(started_at) AS last_start, COUNT(*) AS total
        FROM samovar_runs WHERE business_date BETWEEN ? AND ? AND status <> 'skipped' ${task === undefined ? '' : 'AND task = ?'}
        GROUP BY business_date, task) days
       JOIN samovar_runs ON task = day_task AND business_date = day_date AND started_at = last_start AND status <> 'skipped'`,
      ...[from, to, ...(task === undefined ? [] : [task])],
    );
    return rows.map(([count, ...cells]) => ({ latest: fromCells(cells), count }));
  }

  async #select(condition: string, ...values: Cell[]): Promise<RunSummary[]> {
    return (await this.sql(`SELECT ${COLUMNS} FROM samovar_runs WHERE ${condition}`, ...values)).map(fromCells);
  }
}

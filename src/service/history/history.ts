import type { Progress, RunReport } from '../../tools/run/run-file.js';
import { Store } from './store.js';

export type RunStatus = 'waiting' | 'running' | 'succeeded' | 'failed' | 'stopped' | 'skipped';

/** One attempt at a task. Times are epoch milliseconds. */
export interface RunSummary {
  id: string;
  task: string;
  file: string;
  /** The name inside the file, once the run has started. */
  name: string;
  businessDate: string;
  attempt: number;
  status: RunStatus;
  startedAt: number;
  /** When the run ended, or was last known to be alive. */
  seenAt: number;
}

export interface RunRecord extends RunSummary, Progress {
  parameters: Record<string, string>;
  failure?: RunReport['failure'];
}

export const isActive = ({ status }: RunSummary): boolean => status === 'waiting' || status === 'running';

/** If a run's record is not updated for this long, the process that recorded it is taken to be dead. */
const SILENCE_MILLIS = 60_000;
const LOST_RUN_MESSAGE = 'The process that ran it ended without a word.';

const COLUMNS = 'id, task, file, name, business_date, attempt, status, started_at, seen_at';
type Cells = [string, string, string, string, string, number, RunStatus, number, number];

function summaryOf([id, task, file, name, businessDate, attempt, status, startedAt, seenAt]: Cells): RunSummary {
  const run = { id, task, file, name: name ?? '', businessDate, attempt, status, startedAt, seenAt };
  return isActive(run) && Date.now() - seenAt > SILENCE_MILLIS ? { ...run, status: 'failed' } : run;
}

/** The recorded runs, with their statistics and logs. */
export class History {
  private constructor(readonly store: Store) {}

  static async open(location: string): Promise<History> {
    return new History(await Store.open(location));
  }

  get location(): string {
    return this.store.location;
  }

  /** Saves a run's current state and appends to its log. `endLine` is the log's line count afterwards. */
  save(run: RunRecord, log?: { text: string; endLine: number }): Promise<void> {
    const { id, task, file, name, businessDate, attempt, status, startedAt, seenAt, ...details } = run;
    return this.store.transaction(async (sql) => {
      await sql(
        `INSERT INTO samovar_runs (${COLUMNS}, details) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
         SET name = excluded.name, status = excluded.status, seen_at = excluded.seen_at, details = excluded.details`,
        ...[id, task, file, name, businessDate, attempt, status, startedAt, seenAt, JSON.stringify(details)],
      );
      if (log) await sql('INSERT INTO samovar_logs VALUES (?, ?, ?) ON CONFLICT DO NOTHING', id, log.endLine, log.text);
      if (status === 'succeeded')
        await sql('INSERT INTO samovar_days VALUES (?, ?) ON CONFLICT DO NOTHING', task, businessDate);
      else if (status !== 'skipped' && status !== 'waiting')
        await sql('DELETE FROM samovar_days WHERE task = ? AND business_date = ?', task, businessDate);
    });
  }

  /** Whether the latest run for a date succeeded. The answer remains after the run itself has been pruned. */
  async hasSucceeded(task: string, date: string): Promise<boolean> {
    const rows = await this.store.sql('SELECT 1 FROM samovar_days WHERE task = ? AND business_date = ?', task, date);
    return rows.length > 0;
  }

  /** Lists runs, the latest first. */
  async list(limit: number, task?: string): Promise<RunSummary[]> {
    const filter = task === undefined ? '' : 'WHERE task = ?';
    const values = task === undefined ? [] : [task];
    const sql = `SELECT ${COLUMNS} FROM samovar_runs ${filter} ORDER BY started_at DESC, attempt DESC LIMIT ?`;
    return (await this.store.sql<Cells>(sql, ...values, limit)).map(summaryOf);
  }

  /** Finds a run by its id, or by a unique prefix of the id. */
  async find(id: string): Promise<RunRecord | undefined> {
    if (!/^[\da-f-]{4,36}$/.test(id)) return undefined;
    const rows = await this.store.sql<[string, ...Cells]>(
      `SELECT details, ${COLUMNS} FROM samovar_runs WHERE id ${id.length === 36 ? '=' : 'LIKE'} ? LIMIT 2`,
      id.length === 36 ? id : `${id}%`,
    );
    if (rows.length !== 1) return undefined;
    const [details, ...cells] = rows[0];
    const run = { ...summaryOf(cells), ...(JSON.parse(details) as Omit<RunRecord, keyof RunSummary>) };
    return run.status === 'failed' ? { failure: { file: run.file, message: LOST_RUN_MESSAGE }, ...run } : run;
  }

  /** A run's log after its first `from` lines. */
  async log(id: string, from = 0): Promise<{ text: string; endLine: number }> {
    const rows = await this.store.sql<[number, string]>(
      'SELECT end_line, text FROM samovar_logs WHERE run = ? AND end_line > ? ORDER BY end_line',
      id,
      from,
    );
    const endLine = rows.at(-1)?.[0] ?? Math.max(0, from);
    const lines = rows.flatMap(([, text]) => text.split(/(?<=\n)/));
    return { text: lines.slice(Math.max(0, lines.length - (endLine - from))).join(''), endLine };
  }

  async logLength(id: string): Promise<number> {
    const last = 'SELECT end_line FROM samovar_logs WHERE run = ? ORDER BY end_line DESC LIMIT 1';
    return (await this.store.sql<[number]>(last, id)).at(0)?.[0] ?? 0;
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

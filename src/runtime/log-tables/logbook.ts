import { isFatal } from '../../database/errors.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { activeLogTables, type LogTable } from '../../document/log-table.js';
import { textAt } from '../../document/xml.js';
import { verifyLogTable } from '../../planner/log-tables.js';
import type { Result } from '../../sdk/result.js';
import type { Run, Transformation } from '../../sdk/run.js';
import { messageOf } from '../../values/errors.js';
import { isYes, platform } from '../../values/platform.js';
import { DAY, SECOND } from '../../values/zone.js';
import type { LogRecord } from './columns.js';
import { datesOf } from './date-range.js';
import type { LoggedRun } from './logged-run.js';
import { metricRecords, Snapshots } from './measurements.js';
import { Records, type Status } from './records.js';
import { TableWriter } from './table-writer.js';

/** Gives a run its batch id and date range, and has its log tables written once all its other work has ended. */
export async function openLogTables(
  run: LoggedRun,
  tables: readonly LogTable[],
  gathersMetrics = false,
): Promise<void> {
  const begunAt = performance.now();
  const records = new Records(run);
  run.log = run.log.child(run.log.subject, undefined, (line) => records.keep(line));
  run.onFinish(run.observe(records));
  const books = tables.flatMap((table) => Logbook.of(run, table) ?? []);
  // The run's own table comes last, so that it is written first.
  for (const book of books.reverse()) {
    const { kind } = book.table;
    if (kind === run.kind) await book.follow(records);
    else if (kind === 'performance') book.monitor(new Snapshots(run as Transformation));
    else if (kind === 'metrics')
      run.onFinish(() => book.append(gathersMetrics ? metricRecords(run as Transformation, begunAt) : []));
    else if (kind !== 'channel') run.onFinish(() => book.append(records.ofParts()));
    else if (!isLoggedAbove(run.parent, book.table)) run.onFinish(() => book.append(records.ofChannels()));
  }
}

/** Whether an outer run writes to the same channel table, and so covers this one. */
function isLoggedAbove(outer: Run | undefined, table: LogTable): boolean {
  if (!outer) return false;
  const isSame = (other: LogTable): boolean =>
    (['kind', 'connection', 'schema', 'table'] as const).every((key) => other[key] === table[key]);
  return (
    activeLogTables(outer.definition.logTables, outer.variables).some(isSame) || isLoggedAbove(outer.parent, table)
  );
}

/** One log table of one run. */
class Logbook {
  private constructor(
    private readonly run: LoggedRun,
    readonly table: LogTable,
    private readonly connection: ConnectionDefinition,
  ) {}

  /** As in Kettle, a table whose connection is not defined is off. */
  static of(run: LoggedRun, table: LogTable): Logbook | undefined {
    const connectionNamed = (name: string): ConnectionDefinition => run.connection(name, run.variables);
    let connection: ConnectionDefinition;
    try {
      connection = connectionNamed(table.connection);
    } catch (error) {
      run.log.minimal(`WARNING: The ${table.kind} log table is not written. ${messageOf(error)}`);
      return undefined;
    }
    verifyLogTable(table, run.definition, connectionNamed);
    return new Logbook(run, table, connection);
  }

  /** Writes the run's row now, at each interval, and at the end. */
  async follow(records: Records): Promise<void> {
    const { run, table, connection } = this;
    const mostLines = this.#number('size_limit_lines') || Number(run.variables.get('KETTLE_LOG_SIZE_LIMIT')) || 0;
    const dates = await TableWriter.use(table, connection, (writer) => datesOf(run, writer), run.signal).catch(
      (cause: unknown) => {
        run.signal.throwIfAborted();
        throw new Error(`The date range could not be read from the log table ${table.table}: ${messageOf(cause)}`, {
          cause,
        });
      },
    );
    run.dateRange = dates;
    const recordOf = (status: Status, result?: Result): LogRecord =>
      records.ofRun(status, dates, Math.max(0, mostLines), result);
    const begin = async (writer: TableWriter): Promise<void> => {
      const id = await writer.nextBatchId();
      if (id !== undefined) run.batchId = Number(id);
      if (run.kind === 'job' && run.passedBatchId <= 0) run.passedBatchId = run.batchId;
      await this.#tolerate(writer, writer.insert(recordOf('start')));
    };
    await TableWriter.use(table, connection, begin, run.signal);

    const endUpdates = this.#atIntervals(() => this.#write((writer) => writer.update(recordOf('running'))));
    run.onFinish(async (result) => {
      await endUpdates();
      const isStopped = result.stopped || (run.kind === 'transformation' && !result.ok);
      await this.#write((writer) => writer.update(recordOf(isStopped ? 'stop' : 'end', result)));
      await this.#dropOldRows();
    });
  }

  /** Writes the new snapshots at each interval, and at the end. */
  monitor(snapshots: Snapshots): void {
    const endUpdates = this.#atIntervals(() => this.#insert(snapshots.drain()));
    this.run.onFinish(async () => {
      snapshots.stop();
      await endUpdates();
      await this.append(snapshots.drain());
    });
  }

  async append(records: readonly LogRecord[]): Promise<void> {
    await this.#insert(records);
    await this.#dropOldRows();
  }

  async #insert(records: readonly LogRecord[]): Promise<void> {
    if (!records.length) return;
    await this.#write(async (writer) => {
      for (const record of records) await writer.insert(record);
    });
  }

  /** Repeats `work` at the table's logging interval, if it has one, until the returned function is called. */
  #atIntervals(work: () => Promise<void>): () => Promise<void> {
    const { run } = this;
    let working: Promise<void> | undefined;
    function tick(): void {
      working ??= work()
        .catch((error: unknown) => {
          run.log.error(messageOf(error));
          run.stop();
        })
        .finally(() => (working = undefined));
    }
    const seconds = this.#number('interval');
    const timer = seconds > 0 ? setInterval(tick, Math.min(seconds * SECOND, DAY)) : undefined;
    return async () => {
      clearInterval(timer);
      await working;
    };
  }

  async #dropOldRows(): Promise<void> {
    const days = this.#number('timeout_days');
    if (days > 0)
      await this.#write((writer) =>
        writer.deleteBefore(platform.now() - Math.round(days * DAY), this.run.definition.name),
      );
  }

  #write(work: (writer: TableWriter) => Promise<void>): Promise<void> {
    return TableWriter.use(this.table, this.connection, (writer) => this.#tolerate(writer, work(writer)));
  }

  /** As in Kettle, a statement that fails is only logged, unless a variable says otherwise. */
  #tolerate({ database }: TableWriter, writing: Promise<void>): Promise<void> {
    return writing.catch((cause: unknown) => {
      const message = `The log table ${this.table.table} could not be written: ${messageOf(cause)}`;
      if (isFatal(cause) || isYes(this.run.variables.get('KETTLE_FAIL_ON_LOGGING_ERROR') ?? ''))
        throw new Error(message, { cause });
      this.run.log.error(message);
      return database.rollback();
    });
  }

  #number(tag: string): number {
    return Number(this.run.variables.expand(textAt(this.table.xml, tag))) || 0;
  }
}

import { withDatabase } from '../../database/database.js';
import { textParameter } from '../../database/encoding/parameters.js';
import { textAt, type XmlNode } from '../../document/xml.js';
import { dateSources } from '../../planner/log-tables.js';
import type { Run } from '../../sdk/run.js';
import { SECOND } from '../../values/zone.js';
import { EARLIEST_DATE } from './logged-run.js';
import type { TableWriter } from './table-writer.js';

export interface RunDates {
  start: number;
  end: number;
  /** The latest change in the tables that the run depends on. */
  dependency: number;
}

/** Where the last good run's range ended, and its dependency date. */
async function lastGoodRun(writer: TableWriter, { kind, definition }: Run): Promise<(number | null)[]> {
  const [end, dependency, errors, status, logged] = ['ENDDATE', 'DEPDATE', 'ERRORS', 'STATUS', 'LOGDATE'].map((id) =>
    writer.column(id),
  );
  const name = writer.column(kind === 'job' ? 'JOBNAME' : 'TRANSNAME');
  const { layout, rows } = await writer.database.query({
    sql: `SELECT ${end}, ${dependency} FROM ${writer.name} WHERE ${errors} = 0 AND ${status} = 'end' AND ${name} = ?
      ORDER BY ${logged} DESC, ${end} DESC`,
    parameters: [textParameter(definition.name)],
    limit: 1,
  });
  return rows.length ? layout.columns.map((column) => column.readerAs('Date')(rows[0])) : [];
}

/** As in Kettle, the table and the field are SQL. */
function latestDate(run: Run, source: XmlNode): Promise<number | null> {
  const connection = run.connection(textAt(source, 'connection'), run.variables);
  return withDatabase(connection, { signal: run.signal, run: run.parent }, async (database) => {
    const { layout, rows } = await database.query(
      `SELECT MAX(${textAt(source, 'field')}) FROM ${textAt(source, 'table')}`,
    );
    return layout.columns[0].readerAs('Date')(rows[0]);
  });
}

/** A run's range starts where the last good one's ended, unless a table that it depends on has changed since. */
export async function datesOf(run: Run, writer: TableWriter): Promise<RunDates> {
  const { definition, dateRange } = run;
  const [lastEnd, lastDependency] = await lastGoodRun(writer, run);
  const dates = { start: lastEnd ?? EARLIEST_DATE, end: dateRange.end, dependency: dateRange.end };
  const seconds = (tag: string): number => SECOND * (Number(textAt(definition.xml, `info/maxdate/${tag}`)) || 0);
  for (const source of dateSources(definition, 'maxdate')) {
    const latest = await latestDate(run, source);
    if (latest !== null) dates.end = Math.trunc(latest + seconds('offset'));
  }
  const dependencies = dateSources(definition, 'dependencies/dependency');
  if (dependencies.length) dates.dependency = lastDependency ?? EARLIEST_DATE;
  for (const source of dependencies) {
    const latest = await latestDate(run, source);
    if (latest === null)
      throw new Error(`The table ${textAt(source, 'table')}, on which the run depends, has no date.`);
    if (latest > dates.dependency) Object.assign(dates, { start: EARLIEST_DATE, dependency: latest });
  }
  if (seconds('maxdiff') > 0 && dates.start > EARLIEST_DATE)
    dates.end = Math.min(dates.end, Math.trunc(dates.start + seconds('maxdiff')));
  return dates;
}

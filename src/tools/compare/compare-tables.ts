import { isUtf8 } from 'node:buffer';
import { withDatabase, type Database } from '../../database/database.js';
import { rowDecoder } from '../../database/encoding/cells.js';
import type { SqlColumn } from '../../database/encoding/columns.js';
import { Code } from '../../database/mysql/types.js';
import { repointed } from '../../document/connection.js';
import { Decimal } from '../../values/decimal.js';
import { field } from '../../values/field.js';
import { bytesCell, type Cell, type ComparedColumn } from './compare-cells.js';

export interface SideReader {
  /** Called before any row. */
  columns(columns: ComparedColumn[]): void;
  row(cells: Cell[]): void;
}

const isMysql = ({ dialect }: Database, { nativeType }: SqlColumn, code: Code): boolean =>
  dialect.name === 'MySQL' && nativeType === code;

/**
 * Reads a table or a query as the server sends it. Kettle's types are not used, because they make different values
 * equal: 1 and 2 in a TINYINT(1), or two times in the hour that repeats when daylight saving ends.
 */
export async function readTable(
  url: string,
  tableOrQuery: string,
  reader: SideReader,
  signal: AbortSignal,
): Promise<void> {
  const connection = repointed('compared', url);
  const exactQuery = await withDatabase(connection, { signal }, async (database) => {
    const [, schema = '', name] = /^(?:([^.]+)\.)?(.+)$/s.exec(tableOrQuery) ?? [];
    const sql = /^\s*(select|with)\s/i.test(tableOrQuery)
      ? tableOrQuery
      : `SELECT * FROM ${database.names.table(schema, name)}`;
    let exact: { sql: string; columns: SqlColumn[] } | undefined;
    await database.stream({ sql }, signal, async (columns, chunks) => {
      const isLossy = (column: SqlColumn): boolean =>
        isMysql(database, column, Code.Float) || isMysql(database, column, Code.Timestamp);
      if (columns.some(isLossy)) exact = { sql: exactMysqlQuery(database, sql, columns), columns };
      else await readRows(database, columns, chunks, reader);
    });
    return exact;
  });
  if (!exactQuery) return;
  await withDatabase(connection, { signal }, (database) =>
    database.stream(exactQuery, signal, (_, chunks) => readRows(database, exactQuery.columns, chunks, reader)),
  );
}

/** MySQL sends six digits of a FLOAT, and a TIMESTAMP without its offset, unless it is asked for more. */
function exactMysqlQuery(database: Database, sql: string, columns: readonly SqlColumn[]): string {
  const expressions = columns.map((column) => {
    const name = `\`${column.name.replaceAll('`', '``')}\``;
    if (isMysql(database, column, Code.Float)) return `${name} + 0e0`;
    return isMysql(database, column, Code.Timestamp)
      ? `CONCAT(${name}, '|', IFNULL(UNIX_TIMESTAMP(${name}), 0))`
      : name;
  });
  return `SELECT ${expressions.join(', ')} FROM (${sql.replace(/[\s;]+$/, '')}\n) compared`;
}

async function readRows(
  database: Database,
  columns: readonly SqlColumn[],
  chunks: AsyncIterable<Buffer>,
  reader: SideReader,
): Promise<void> {
  const decode = rowDecoder({
    framing: database.session.framing,
    columns: columns.map((column) => ({
      ...column,
      textFormat: column.type === 'binary' ? column.textFormat : undefined,
    })),
    fields: columns.map(({ name }) => field(name, 'Binary')),
  });
  const takesMillis = database.dialect.name === 'SQLite';
  const readers = columns.map((column) => cellReader(database, column));
  const { fields } = database.format(columns);
  reader.columns(columns.map((column, i) => ({ name: fields[i].name, kind: kindOf(database, column), takesMillis })));
  for await (const chunk of chunks)
    decode(chunk, (row) => reader.row(row.map((bytes, i) => (bytes === null ? null : readers[i](bytes as Buffer)))));
}

function kindOf(database: Database, column: SqlColumn): ComparedColumn['kind'] {
  const { type, textFormat } = column;
  if (type === 'boolean') return type;
  if (textFormat === 'year' || isMysql(database, column, Code.Bit)) return 'number';
  if (type === 'binary') return 'bytes';
  if (type === 'date' || type === 'time' || type === 'timestamp') return 'time';
  return type === 'text' || type === 'other' || type === 'address' ? 'text' : 'number';
}

function cellReader(database: Database, column: SqlColumn): (bytes: Buffer) => string {
  const { name: dialect } = database.dialect;
  const text = (bytes: Buffer): string => (isUtf8(bytes) ? bytes.toString() : bytesCell(bytes));
  if (isMysql(database, column, Code.Bit)) return (bytes) => BigInt(`0x0${bytes.toString('hex')}`).toString();
  if (isMysql(database, column, Code.Timestamp)) return (bytes) => withOffset(text(bytes));
  if (column.type === 'binary') return bytesCell;
  if (column.type === 'boolean' && dialect !== 'SQLite')
    return (bytes) =>
      text(bytes)
        .replace(/^t(rue)?$/, '1')
        .replace(/^f(alse)?$/, '0');
  if (column.textFormat === 'money')
    return (bytes) =>
      text(bytes)
        .replace(/^\(/, '-')
        .replace(/[^-\d.]/g, '');
  if (
    isMysql(database, column, Code.Float) ||
    (dialect === 'SQL Server' && column.type === 'float' && column.size === 7)
  )
    return (bytes) => shortestSingle(Number(text(bytes)));
  // ZEROFILL only changes how a number is shown.
  if (dialect === 'MySQL' && kindOf(database, column) === 'number')
    return (bytes) => text(bytes).replace(/^0+(?=\d)/, '');
  return text;
}

/** The fewest digits that stand for a single-precision number, as PostgreSQL writes one. */
function shortestSingle(value: number): string {
  let digits = 1;
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== Math.fround(value)) digits++;
  return Decimal.parse(String(Number(value.toPrecision(digits))))?.toString() ?? String(value);
}

/** Combines a local time and its epoch seconds into the local time with its offset. */
function withOffset(cell: string): string {
  const [clock, seconds] = cell.split('|');
  const wall = Date.parse(`${clock.slice(0, 19).replace(' ', 'T')}Z`);
  const minutes = Number.isNaN(wall) ? 0 : Math.round((wall / 1000 - Number(seconds)) / 60);
  const twoDigits = (number: number): string => String(Math.trunc(number)).padStart(2, '0');
  return `${clock}${minutes < 0 ? '-' : '+'}${twoDigits(Math.abs(minutes) / 60)}:${twoDigits(Math.abs(minutes) % 60)}`;
}

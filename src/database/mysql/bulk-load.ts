import type { Row } from '../../values/value.js';
import { tabText } from '../batch/tab-text.js';
import type { Operand } from '../batch/terms.js';
import type { Database } from '../database.js';
import type { Completion } from '../statement.js';
import { quotedName } from './names.js';
import { joinWithin } from './packet-limit.js';
import type { MysqlSession } from './session.js';
import { unescaped } from './syntax.js';

/** The connection must have passed `requireDialect`. */
export const mysqlSessionOf = ({ session }: Database): MysqlSession => session as MysqlSession;

/** A clause such as FIELDS, with only the parts whose text is not empty. It is '' if there are none. */
function formatClause(session: MysqlSession, keyword: string, parts: Record<string, string>): string {
  const given = Object.entries(parts).filter(([, text]) => text);
  const clauses = given.map(([words, text]) => `${words} ${session.literal(unescaped(text))}`);
  return given.length ? `${keyword} ${clauses.join(' ')}` : '';
}

/** Quotes each name of a list that is separated by commas. */
const columnList = (names: string): string =>
  names
    .replace(/,+$/, '')
    .split(',')
    .map((name) => quotedName(name.trim()))
    .join(', ');

const fileLiteral = (session: MysqlSession, path: string): string => session.literal(path.replaceAll('\\', '/'));

interface TextFormat {
  separator: string;
  enclosure: string;
  lineEnd: string;
  /** The names of the columns, separated by commas. If it is empty, all columns are used. */
  columns: string;
}

interface ExportOptions extends TextFormat {
  enclosesOnlyText: boolean;
  hasPriority: boolean;
  isDumpFile: boolean;
  limit: number;
}

/** The statement that has the server write a table to a file on its own disk. */
export function exportSql(session: MysqlSession, table: string, path: string, options: ExportOptions): string {
  const { columns, limit } = options;
  const file = fileLiteral(session, path);
  const fields = formatClause(session, 'FIELDS', {
    'TERMINATED BY': options.separator,
    [options.enclosesOnlyText ? 'OPTIONALLY ENCLOSED BY' : 'ENCLOSED BY']: options.enclosure,
  });
  const lines = formatClause(session, 'LINES', { 'TERMINATED BY': options.lineEnd });
  return [
    `SELECT ${options.hasPriority ? 'HIGH_PRIORITY' : ''} ${columns ? columnList(columns) : '*'}`,
    options.isDumpFile ? `INTO DUMPFILE ${file}` : `INTO OUTFILE ${file} ${fields} ${lines}`,
    `FROM ${table}`,
    `${limit > 0 ? `LIMIT ${limit}` : ''} LOCK IN SHARE MODE`,
  ].join(' ');
}

interface ImportOptions extends TextFormat {
  escape: string;
  lineStart: string;
  isLocal: boolean;
  replaces: boolean;
  skippedLines: number;
  /** 1 is LOW_PRIORITY and 2 is CONCURRENT. */
  priority: number;
}

/** The statement that loads a text file into a table. */
export function importSql(session: MysqlSession, table: string, path: string, options: ImportOptions): string {
  const { columns, skippedLines } = options;
  return [
    `LOAD DATA ${['', 'LOW_PRIORITY', 'CONCURRENT'][options.priority] ?? ''}`,
    `${options.isLocal ? 'LOCAL' : ''} INFILE ${fileLiteral(session, path)}`,
    options.replaces ? 'REPLACE' : 'IGNORE',
    `INTO TABLE ${table}`,
    formatClause(session, 'FIELDS', {
      'TERMINATED BY': options.separator,
      'ENCLOSED BY': options.enclosure,
      'ESCAPED BY': options.escape,
    }),
    formatClause(session, 'LINES', { 'STARTING BY': options.lineStart, 'TERMINATED BY': options.lineEnd }),
    skippedLines > 0 ? `IGNORE ${skippedLines} LINES` : '',
    columns && `(${columnList(columns)})`,
  ].join(' ');
}

/** Loads some rows, and resolves to the number of the server's warnings. */
export type RowLoader = (rows: readonly Row[]) => Promise<number>;
export type OnDuplicate = 'REPLACE' | 'IGNORE' | '';

const warningsOf = ({ warnings = 0 }: Completion): number => warnings;

export function localLoader(
  session: MysqlSession,
  table: string,
  values: Operand[],
  onDuplicate: OnDuplicate,
): RowLoader {
  const targets = values.map(({ column, binding }, i) => (binding.type === 'binary' ? `@samovar_${i}` : column));
  const decoded = values.flatMap(({ column }, i) =>
    targets[i] === column ? [] : `${column} = UNHEX(SUBSTRING(${targets[i]}, 3))`,
  );
  const sql = `LOAD DATA LOCAL INFILE 'rows' ${onDuplicate} INTO TABLE ${table} CHARACTER SET utf8mb4
    FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' (${targets.join(', ')})
    ${decoded.length ? `SET ${decoded.join(', ')}` : ''}`;
  const encode = tabText(values);
  return (rows) => session.load(sql, encode(rows)).then(warningsOf);
}

/**
 * Loads with INSERT, which fails on a bad row as LOAD DATA does with a file on the server. With LOCAL, that would be
 * only a warning.
 */
export function insertingLoader(
  session: MysqlSession,
  table: string,
  values: Operand[],
  onDuplicate: OnDuplicate,
): RowLoader {
  const verb = onDuplicate === 'REPLACE' ? onDuplicate : `INSERT ${onDuplicate}`;
  const head = `${verb} INTO ${table} (${values.map(({ column }) => column).join(', ')}) VALUES `;
  const literalMakers = values.map((value) => {
    const toSql = session.literalMaker(value);
    return (row: Row) => (row[value.index] === '' ? "''" : toSql(row));
  });
  const tuple = (row: Row): string => `(${literalMakers.map((toSql) => toSql(row)).join(',')})`;
  return async (rows) => {
    let warnings = 0;
    for (const tuples of joinWithin(rows, tuple, ',', session.packetBytes))
      warnings += warningsOf(await session.run({ sql: head + tuples }));
    return warnings;
  };
}

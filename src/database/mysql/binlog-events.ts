import { ChangesLost, type Key } from '../change-log.js';
import { withoutLeadingComments } from '../sql-text.js';
import { storagesOf, type KeyPart, type Storage } from './binlog-values.js';
import { syntax } from './syntax.js';

export interface LoggedTable {
  schema: string;
  name: string;
  ignoresCase: boolean;
  /** The parts of its key, each with its column's place in the table. */
  key: (KeyPart & { column: number })[];
}

const [QUERY, LOAD_QUERY, TABLE_MAP, XA_PREPARE, COMMIT] = [2, 18, 19, 38, 16];
/** Inserts, updates and deletes, in the old form and the new. */
const [OLD_ROWS, NEW_ROWS] = [23, 30];
/** The events that start a transaction in MySQL and MariaDB, and the one that ends it. */
const BOUNDS = [33, 34, 162, COMMIT];

function obstacleOf(type: number): string | undefined {
  if (type === 26) return 'an incident, at which the server lost events';
  if (type === 39) return 'partial JSON updates (binlog_row_value_options)';
  if (type === 40) return 'compressed transactions (binlog_transaction_compression)';
  return type >= 165 && type <= 171 ? 'compressed events (log_bin_compress)' : undefined;
}

/** Whether a statement that is logged as text may have changed the table's rows. */
function mayChange({ schema, name }: LoggedTable, sql: string, currentSchema: string): boolean {
  const word = (text: string): string => `(?<![\\w$])${text.replace(/[^\p{L}\p{N}_]/gu, '\\$&')}(?![\\w$])`;
  const has = (pattern: string): boolean => new RegExp(pattern, 'is').test(sql.replace(/[`"]/g, ' '));
  const isInSchema = currentSchema.toLowerCase() === schema.toLowerCase();
  // These may reach it through a view, a trigger or a function.
  if (has('^(insert|update|delete|replace|load|select|do|with)\\b')) return isInSchema || has(word(schema));
  const table = `(${word(schema)}\\s*\\.\\s*${isInSchema ? '|(?<!\\.\\s*)' : ''})${word(name)}(?!\\s*\\.)`;
  return [
    `^truncate\\s+(table\\s+)?${table}`,
    `^(alter\\b.*?|create\\s+or\\s+replace)\\s+table\\s+(if\\s+exists\\s+)?${table}`,
    `^(drop|rename)\\s+tables?\\b.*${table}`,
    `^(drop|create\\s+or\\s+replace)\\s+(database|schema)\\b.*${word(schema)}`,
  ].some(has);
}

/** Makes a reader of events, without their headers and checksums, which gives `found` one table's changed keys. */
export function keyReader(table: LoggedTable, found: (key: Key) => void): (type: number, body: Buffer) => void {
  let bytes: Buffer;
  let at = 0;
  /** The table's number in the statement that is being read. */
  let tableId = -1;
  let storages: Storage[] = [];
  let isChanged = false;

  const number = (width: number): number => bytes.readUIntLE((at += width) - width, width);
  const slice = (length: number): Buffer => bytes.subarray(at, (at += length));
  const count = (): number => (bytes[at++] < 251 ? bytes[at - 1] : number(bytes[at - 1] - 250));
  const isNamed = (name: string): boolean => {
    const logged = slice(number(1) + 1)
      .toString()
      .slice(0, -1);
    return table.ignoresCase ? logged.toLowerCase() === name.toLowerCase() : logged === name;
  };
  const isSet = (start: number, bit: number): boolean => (bytes[start + (bit >> 3)] & (1 << (bit & 7))) > 0;

  function readTableMap(): void {
    const id = number(6);
    at += 2;
    if (isNamed(table.schema) && isNamed(table.name)) {
      tableId = id;
      storages = storagesOf(slice(count()), slice(count()));
    } else if (id === tableId) tableId = -1;
  }

  function readRows(isNew: boolean, isUpdate: boolean): void {
    if (number(6) !== tableId) return;
    isChanged = true;
    at += 2 + (isNew ? bytes.readUInt16LE(at + 2) : 0);
    const width = (count() + 7) >> 3;
    const columnsPresent = (): number[] => {
      const start = (at += width) - width;
      return [...storages.keys()].filter((column) => isSet(start, column));
    };
    const [first, second] = [columnsPresent(), isUpdate && columnsPresent()];
    while (at < bytes.length) {
      const key = readKey(first, []);
      if (second) readKey(second, key);
    }
  }

  /** A minimal image of an updated row has only the columns that changed. */
  function readKey(columns: readonly number[], before: Key): Key {
    const key: (string | undefined)[] = table.key.map((_, i) => before[i]);
    const nulls = at;
    at += (columns.length + 7) >> 3;
    for (let i = 0; i < columns.length; i++) {
      if (isSet(nulls, i)) continue;
      const storage = storages[columns[i]];
      const length = storage.isCounted ? number(storage.bytes) : storage.bytes;
      const place = places[columns[i]];
      if (place === undefined) at += length;
      else key[place] = table.key[place].text(slice(length));
    }
    if (key.includes(undefined)) throw new ChangesLost('A change was logged without its primary key.');
    found(key as Key);
    return key as Key;
  }

  function readStatement(headerBytes: number): void {
    at = headerBytes + bytes.readUInt16LE(11);
    const currentSchema = slice(bytes[8]).toString();
    const sql = withoutLeadingComments(bytes.toString('utf8', at + 1), syntax).replace(/^set statement .*? for /is, '');
    // Only the first word is shown, since the rest may hold data.
    if (sql !== 'BEGIN' && mayChange(table, sql, currentSchema))
      throw new ChangesLost(
        `The binary log has a statement (${/\w+/.exec(sql)?.[0].toUpperCase()}) in place of the rows that it changed.`,
      );
  }

  const places: (number | undefined)[] = [];
  table.key.forEach(({ column }, place) => (places[column] = place));

  return (type, body) => {
    bytes = body;
    at = 0;
    const rowsKind = type - (type < NEW_ROWS ? OLD_ROWS : NEW_ROWS);
    if (rowsKind >= 0 && rowsKind < 3) readRows(type >= NEW_ROWS, rowsKind === 1);
    else if (type === TABLE_MAP) readTableMap();
    else if (type === QUERY || type === LOAD_QUERY) readStatement(type === QUERY ? 13 : 26);
    else if (BOUNDS.includes(type)) isChanged = false;
    else {
      // An XA transaction's rows are logged when it is prepared, which may be long before queries see them.
      const obstacle = type === XA_PREPARE && isChanged ? 'an XA transaction on the table' : obstacleOf(type);
      if (obstacle) throw new ChangesLost(`The binary log cannot be followed past ${obstacle}.`);
    }
  };
}

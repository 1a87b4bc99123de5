import { sameName } from '../../../values/names.js';
import { ChangesLost, type Key } from '../../change-log.js';
import { eventsIn, inflated } from './compression.js';
import { HEADER, type BinlogPosition, type EventReader } from './dump.js';
import { bareStatement, mayChange, type TableName } from './statements.js';
import { storagesOf, type KeyPart, type Storage } from './values.js';

export interface LoggedTable extends TableName {
  ignoresCase: boolean;
  /** The parts of its key, each with the index of its column in the table. */
  key: (KeyPart & { column: number })[];
}

/** Is told of the changes to one table, and of the transactions that contain them. */
export interface LogListener {
  began(start: Readonly<BinlogPosition>): void;
  changed(key: Key): void;
  /** The transaction is the first half of an XA transaction: it is logged, and queries do not see it yet. */
  prepared(xid: string): void;
  /** The transaction commits or rolls back one that was prepared. */
  decided(xid: string): void;
}

const enum Type {
  Query = 2,
  LoadQuery = 18,
  TableMap = 19,
  Incident = 26,
  Gtid = 33,
  AnonymousGtid = 34,
  XaPrepare = 38,
  Payload = 40,
  TaggedGtid = 42,
  MariadbGtid = 162,
  CompressedQuery = 165,
}

interface RowsForm {
  /** Whether it has two images of each row. */
  isUpdate: boolean;
  hasExtraData: boolean;
  isCompressed?: boolean;
  /** Whether JSON values may be given as differences. */
  isPartial?: boolean;
}

/**
 * The forms of row events, by type code. Each form but the partial one has three codes: for inserts, updates and
 * deletes.
 */
const rowsForms: (RowsForm | undefined)[] = [];
for (const [first, form] of [
  [23, { hasExtraData: false }],
  [30, { hasExtraData: true }],
  [166, { hasExtraData: false, isCompressed: true }],
  [169, { hasExtraData: true, isCompressed: true }],
] as const)
  for (let kind = 0; kind < 3; kind++) rowsForms[first + kind] = { ...form, isUpdate: kind === 1 };
rowsForms[39] = { isUpdate: true, hasExtraData: true, isPartial: true };

const JSON_TYPE = 245;
const PARTIAL_JSON = 1;
const COMPRESSION_FIELD = 2;
const NO_COMPRESSION = 255;

/** Makes a reader of events, which tells `listener` of one table's changed keys. */
export function keyReader(table: LoggedTable, listener: LogListener): EventReader {
  let bytes: Buffer;
  let at = 0;
  /** The table's number in the statement that is being read. */
  let tableId = -1;
  let storages: Storage[] = [];
  let jsonColumns = 0;
  const places: (number | undefined)[] = [];
  table.key.forEach(({ column }, place) => (places[column] = place));

  const number = (width: number): number => bytes.readUIntLE((at += width) - width, width);
  const slice = (length: number): Buffer => bytes.subarray(at, (at += length));
  const count = (): number => (bytes[at++] < 251 ? bytes[at - 1] : number(bytes[at - 1] - 250));
  const isNamed = (name: string): boolean => {
    const logged = slice(number(1) + 1)
      .toString()
      .slice(0, -1);
    return table.ignoresCase ? sameName(logged, name) : logged === name;
  };
  const isSet = (start: number, bit: number): boolean => (bytes[start + (bit >> 3)] & (1 << (bit & 7))) > 0;

  function readTableMap(): void {
    const id = number(6);
    at += 2;
    if (isNamed(table.schema) && isNamed(table.name)) {
      const types = slice(count());
      storages = storagesOf(types, slice(count()));
      jsonColumns = types.filter((type) => type === JSON_TYPE).length;
      tableId = id;
    } else if (id === tableId) tableId = -1;
  }

  function readRows({ isUpdate, hasExtraData, isCompressed, isPartial }: RowsForm): void {
    if (number(6) !== tableId) return;
    at += 2 + (hasExtraData ? bytes.readUInt16LE(at + 2) : 0);
    const width = (count() + 7) >> 3;
    const columnsPresent = (): number[] => {
      const start = (at += width) - width;
      return [...storages.keys()].filter((column) => isSet(start, column));
    };
    const first = columnsPresent();
    const second = isUpdate && columnsPresent();
    if (isCompressed) {
      bytes = inflated(bytes.subarray(at));
      at = 0;
    }
    while (at < bytes.length) {
      const key = readKey(first, []);
      // A bit for each JSON column tells which are differences. Those are skipped like whole values.
      if (isPartial && count() & PARTIAL_JSON) at += (jsonColumns + 7) >> 3;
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
    if (key.some((part, i) => part !== before[i])) listener.changed(key as Key);
    return key as Key;
  }

  function readStatement(type: Type): void {
    at = (type === Type.LoadQuery ? 26 : 13) + bytes.readUInt16LE(11);
    const currentSchema = slice(bytes[8]).toString();
    const rest = bytes.subarray(at + 1);
    const text = (type === Type.CompressedQuery ? inflated(rest) : rest).toString();
    if (text === 'BEGIN') return;
    const decision = /^XA (?:COMMIT|ROLLBACK) X'(\w*)',X'(\w*)'/.exec(text);
    if (decision) return listener.decided(`${decision[1]},${decision[2]}`.toLowerCase());
    const sql = bareStatement(text);
    // Only the first word is shown, since the rest may hold data.
    if (mayChange(table, sql, currentSchema))
      throw new ChangesLost(
        `The binary log has a statement (${/\w+/.exec(sql)?.[0].toUpperCase()}) in place of the rows that it changed.`,
      );
  }

  function readPrepare(): void {
    const isOnePhase = number(1) > 0;
    at += 4;
    const lengths = [number(4), number(4)];
    if (!isOnePhase) listener.prepared(lengths.map((length) => slice(length).toString('hex')).join());
  }

  /** A payload starts with fields that each have a code, a length and a value. The code 0 ends them. */
  function readPayload(start: Readonly<BinlogPosition>): void {
    let isCompressed = true;
    for (let code = count(); code; code = count()) {
      const end = count() + at;
      if (code === COMPRESSION_FIELD) isCompressed = count() !== NO_COMPRESSION;
      at = end;
    }
    for (const event of eventsIn(bytes.subarray(at), isCompressed))
      readEvent(event[HEADER.type], event.subarray(HEADER.bytes), start);
  }

  function readEvent(type: Type, body: Buffer, start: Readonly<BinlogPosition>): void {
    bytes = body;
    at = 0;
    const rowsForm = rowsForms[type];
    if (rowsForm) return readRows(rowsForm);
    switch (type) {
      case Type.TableMap:
        return readTableMap();
      case Type.Query:
      case Type.LoadQuery:
      case Type.CompressedQuery:
        return readStatement(type);
      case Type.Gtid:
      case Type.AnonymousGtid:
      case Type.TaggedGtid:
      case Type.MariadbGtid:
        return listener.began(start);
      case Type.XaPrepare:
        return readPrepare();
      case Type.Payload:
        return readPayload(start);
      case Type.Incident:
        throw new ChangesLost('The binary log cannot be followed past an incident, at which the server lost events.');
    }
  }
  return readEvent;
}

// A table of an .mdb or .accdb file, with the types that Kettle gives its columns.
import MDBReader, { type Column, type Table } from 'mdb-reader';
import { Decimal } from '../../values/decimal.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import { compact } from '../../values/long.js';
import { sameName } from '../../values/names.js';
import type { Value, ValueType } from '../../values/value.js';
import { zoneNamed } from '../../values/zone.js';

/** The library starts from the table's first page for each of these. */
const PAGE_ROWS = 20_000;

export interface AccessColumn {
  type: ValueType;
  read(record: Record<string, unknown>): Value;
}

/** The fewest digits that identify a float, as Java's Float.toString gives them. */
function decimalOfFloat(value: number): Decimal {
  let digits = 1;
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return Decimal.ofDouble(Number(value.toPrecision(digits)));
}

const same = (value: Value): Value => value;
const exact = (digits: string): Value => Decimal.parse(digits) ?? null;

const conversions: Partial<Record<Column['type'], [ValueType, (value: never) => Value]>> = {
  boolean: ['Boolean', same],
  byte: ['Number', same],
  integer: ['Number', same],
  long: ['Integer', same],
  bigint: ['Integer', compact],
  float: ['BigNumber', decimalOfFloat],
  double: ['Number', same],
  currency: ['BigNumber', exact],
  numeric: ['BigNumber', exact],
  // The file holds a time without a zone, which the library takes for UTC.
  datetime: ['Date', (date: Date) => zoneNamed().toInstant(date.getTime())],
  datetimextended: ['String', same],
  text: ['String', same],
  memo: ['String', same],
  repid: ['String', (id: string) => `{${id.toUpperCase()}}`],
  binary: ['Binary', same],
  ole: ['Binary', same],
};

function openDatabase(bytes: Buffer): MDBReader {
  try {
    return new MDBReader(bytes);
  } catch (cause) {
    throw new Error(`It is not an Access database, or it is damaged or encrypted: ${messageOf(cause)}`, { cause });
  }
}

export class AccessTable {
  readonly #table: Table;

  constructor(bytes: Buffer, name: string) {
    const database = openDatabase(bytes);
    const found = database.getTableNames({ systemTables: true }).find((each) => sameName(each, name));
    if (!found) throw new Error(`It has no table "${name}". It has: ${database.getTableNames().join(', ')}.`);
    this.#table = database.getTable(found);
  }

  get name(): string {
    return this.#table.name;
  }

  /** Those that can be read. */
  get columns(): { name: string; type: ValueType }[] {
    return this.#table
      .getColumns()
      .flatMap(({ name, type }) => (conversions[type] ? [{ name, type: conversions[type][0] }] : []));
  }

  column(name: string): AccessColumn {
    const column = this.#table.getColumns().find((each) => each.name === name);
    if (!column)
      throw new Error(
        `The table "${this.name}" has no column "${name}". It has: ${this.#table.getColumnNames().join(', ')}.`,
      );
    const conversion = conversions[column.type];
    if (!conversion) throw new UnsupportedError(`The column "${name}", which holds attachments or several values,`);
    const [type, convert] = conversion;
    return { type, read: (record) => (record[name] === null ? null : convert(record[name] as never)) };
  }

  *records(columns: string[]): Generator<Record<string, unknown>> {
    for (let rowOffset = 0; ; rowOffset += PAGE_ROWS) {
      const page = this.#table.getData({ columns, rowOffset, rowLimit: PAGE_ROWS });
      yield* page;
      if (page.length < PAGE_ROWS) return;
    }
  }
}

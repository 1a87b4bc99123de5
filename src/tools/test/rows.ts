import { RecordScanner } from '../../formats/delimited/record-scanner.js';
import { readLocalFile } from '../../io/local-files.js';
import { decodeText } from '../../io/text/text-file.js';
import { keyMaker } from '../../values/compare.js';
import { field } from '../../values/field.js';
import { fromJson, toJson } from '../../values/json.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { table } from '../reports/table.js';
import { readStoredRows, type StoredRows, type Test } from './test-file.js';
import { unmatched } from './unmatched.js';

export interface Rows {
  layout: Layout;
  rows: Row[];
}

export const layoutOf = (fields: StoredRows['fields']): Layout =>
  new Layout(fields.flatMap((pair) => Object.entries(pair).map(([name, type]) => field(name, type))));

export function parseRows(layout: Layout, cells: StoredRows['rows']): Rows {
  const rows = cells.map((row, i) => {
    if (row.length !== layout.size)
      throw new Error(`Row ${i + 1} has ${row.length} values for the fields ${layout.toString()}.`);
    return layout.fields.map(({ type }, column) => fromJson(row[column], type));
  });
  return { layout, rows };
}

export function storeRows({ layout, rows }: Rows): StoredRows {
  return {
    fields: layout.fields.map(({ name, type }) => ({ [name]: type })),
    rows: rows.map((row) => layout.fields.map(({ type }, i) => toJson(row[i], type)?.toString() ?? null)),
  };
}

/** A test's rows for a step: inline, from a YAML file of the same form, or from a CSV file whose header has the names. */
export function inputRows(input: Test['inputs'][string], resolve: (file: string) => string): Rows {
  if ('rows' in input) return parseRows(layoutOf(input.fields), input.rows);
  if (!/\.csv$/i.test(input.from)) return inputRows(readStoredRows(resolve(input.from)), resolve);
  const scanner = new RecordScanner({ separator: ',', enclosure: '"' });
  const records: (string | null)[][] = [];
  for (scanner.load(Buffer.from(decodeText(readLocalFile(resolve(input.from)), 'UTF-8'))); scanner.next();) {
    if (scanner.isOpen) throw new Error(`${input.from} ends inside a quoted value.`);
    records.push(Array.from({ length: scanner.count }, (_, i) => scanner.text(i) || null));
  }
  const header = new Layout((records.shift() ?? []).map((name) => field(name ?? '', 'String')));
  const layout = input.fields ? layoutOf(input.fields) : header;
  const columns = layout.names.map((name) => header.find(name).index);
  return parseRows(
    layout,
    records.map((record) => columns.map((column) => record[column] ?? null)),
  );
}

/** Keeps only the named fields, in the order of `names`. */
export function selectFields({ layout, rows }: Rows, names: string[]): Rows {
  if (!rows.length && !names.every((name) => layout.has(name))) return { layout, rows };
  const columns = names.map((name) => layout.find(name));
  return {
    layout: new Layout(columns.map((column) => column.field)),
    rows: rows.map((row) => columns.map(({ index }) => row[index])),
  };
}

/** The fields whose values are not the same in two runs, in whatever order. */
export function changedFields(before: Rows | undefined, after: Rows | undefined): string[] {
  const valuesIn = (rows: Rows | undefined, index: number): string =>
    JSON.stringify(
      rows &&
        storeRows(rows)
          .rows.map((row) => JSON.stringify(row[index]))
          .sort(),
    );
  return before?.layout.names.filter((_, index) => valuesIn(before, index) !== valuesIn(after, index)) ?? [];
}

const MAX_SHOWN = 20;

/** Returns the lines of a table of the cells that differ. It is empty if none do. */
export function differences(expected: Rows, actual: Rows, ordered: boolean): string[] {
  const { layout } = expected;
  if (actual.rows.length && layout.toString() !== actual.layout.toString()) {
    return [`expected the fields ${layout.toString()}`, `but got             ${actual.layout.toString()}`];
  }
  const keyMakers = layout.fields.map(({ name, type }) => keyMaker(field(name, type)));
  const cellKey = (row: Row, i: number): string => JSON.stringify(keyMakers[i](row[i])?.toString() ?? null);
  const shown = (row: Row, i: number): string =>
    (layout.fields[i].type === 'String' ? JSON.stringify : String)(toJson(row[i], layout.fields[i].type));
  const whole = (row: Row): string => `[${row.map((_, i) => shown(row, i)).join(', ')}]`;
  const numbered = ({ rows }: Rows): Numbered[] =>
    rows.map((row, i) => ({ row, number: i + 1, key: row.map((_, column) => cellKey(row, column)).join() }));
  const sides = [numbered(expected), numbered(actual)] as const;
  // Sorting the unmatched rows puts similar rows side by side.
  const [wanted, got] = ordered
    ? sides
    : unmatched(sides, ({ key }) => key).map((left) => left.sort((a, b) => (a.key < b.key ? -1 : 1)));

  const lines = Array.from({ length: Math.max(wanted.length, got.length) }, (_, i) => [
    wanted.at(i),
    got.at(i),
  ]).flatMap(([want, have]) => {
    const number = String((want ?? have)?.number);
    if (!want || !have)
      return [[number, '(whole row)', want ? whole(want.row) : '(none)', have ? whole(have.row) : '(none)']];
    return layout.names.flatMap((name, i) =>
      cellKey(want.row, i) === cellKey(have.row, i) ? [] : [[number, name, shown(want.row, i), shown(have.row, i)]],
    );
  });
  if (!lines.length) return [];
  const more = lines.length > MAX_SHOWN ? [`and ${lines.length - MAX_SHOWN} more`] : [];
  const counts =
    expected.rows.length === actual.rows.length
      ? []
      : [`expected ${expected.rows.length} rows, got ${actual.rows.length}`];
  return [...counts, ...table([['Row', 'Field', 'Expected', 'Actual'], ...lines.slice(0, MAX_SHOWN)], 'r'), ...more];
}

interface Numbered {
  row: Row;
  number: number;
  key: string;
}

// Rows to pandas data frames, and back.
import type { Frame, FrameColumn } from '../../../io/process/python.js';
import { converter } from '../../../values/convert.js';
import { field, type Field } from '../../../values/field.js';
import { nativeFormatter } from '../../../values/java-text.js';
import type { Column, Layout } from '../../../values/layout.js';
import { parseLong } from '../../../values/long.js';
import { isDateType, isNumericType, type Row, type Value } from '../../../values/value.js';
import { zoneNamed } from '../../../values/zone.js';

const ROWS_IN_A_PIECE = 1000;
const MISSING = '?';

const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;

function cellWriter(column: Column): (row: Row) => string {
  const { type } = column.field;
  if (isDateType(type)) {
    const read = column.readerAs('Date');
    const zone = zoneNamed();
    return (row) => {
      const instant = read(row);
      return instant === null ? MISSING : String(zone.toWall(instant));
    };
  }
  if (type === 'Boolean') return (row) => (row[column.index] ? '1' : '0');
  if (isNumericType(type)) {
    const format = nativeFormatter(column.field);
    return (row) => format(row[column.index]) ?? MISSING;
  }
  const read = column.readerAs('String');
  return (row) => quoted(read(row) || MISSING);
}

/** As in Kettle, the rows go to pandas as CSV, so pandas decides which columns of text are numbers. */
export function frameOf(name: string, layout: Layout, rows: readonly Row[]): Frame {
  const writers = layout.columns.map(cellWriter);
  const lineOf = (row: Row): string => `${writers.map((write) => write(row)).join()}\n`;
  function* csv(): Generator<string> {
    yield `${layout.names.map(quoted).join()}\n`;
    for (let start = 0; start < rows.length; start += ROWS_IN_A_PIECE)
      yield rows
        .slice(start, start + ROWS_IN_A_PIECE)
        .map(lineOf)
        .join('');
  }
  const namesWhere = (test: (each: Field) => boolean): string[] => layout.fields.filter(test).map((each) => each.name);
  return {
    name,
    csv: csv(),
    booleans: namesWhere(({ type }) => type === 'Boolean'),
    dates: namesWhere(({ type }) => isDateType(type)),
  };
}

/** As in Kettle, every numeric column gives a Number. */
export const fieldOfColumn = ({ name, type }: FrameColumn): Field => field(name, type === 'Integer' ? 'Number' : type);

const parsers: Record<FrameColumn['type'], (text: string) => Value> = {
  String: (text) => text,
  Boolean: (text) => text === 'True',
  Integer: (text) => parseLong(text) ?? Number(text),
  Number: (text) => Number(text.replace('inf', 'Infinity')),
  Date: (text) => zoneNamed().toInstant(Number(text)),
};

/** Reads the cells of a column for an output field, which may have another type. */
export function cellReader(column: FrameColumn, target: Field): (text: string | null) => Value {
  const isExact = column.type === 'Integer' && (target.type === 'Integer' || target.type === 'BigNumber');
  const source = isExact ? field(column.name, 'Integer') : fieldOfColumn(column);
  const parse = parsers[source.type as FrameColumn['type']];
  const convert = target.type === 'String' ? nativeFormatter(source) : converter(source, target);
  return (text) => (text === null ? null : convert(parse(text)));
}

import { rowDecoder } from '../database/cells.js';
import { withDatabase } from '../database/database.js';
import { RecordScanner } from '../files/delimited.js';
import { resolvePath } from '../files/paths.js';
import { fileChunks, wholePieces } from '../files/pieces.js';
import { repointed } from '../model/connection.js';
import { dateFormatter } from '../values/date-format.js';
import { dateMask } from '../values/date-mask.js';
import { Decimal } from '../values/decimal.js';
import type { Field } from '../values/field.js';
import { toJson } from '../values/json.js';
import { isDateType, type Timestamp, type Value } from '../values/value.js';

/** One side of a comparison is read as text, with null for an empty cell. */
export type Cells = (string | null)[];

export interface SideReader {
  /** Called before any row. */
  columns(names: string[]): void;
  row(cells: Cells): void;
}

/** Reads a delimited file with a header, or `URL#table`, or `URL#SELECT ...`. */
export function readSide(
  source: string,
  separator: string | undefined,
  reader: SideReader,
  signal: AbortSignal,
): Promise<void> {
  const [, url, what] = /^((?:jdbc:|sqlite:|\w+:\/\/)[^#]*)#(.+)$/s.exec(source) ?? [];
  return url ? readTable(url, what, reader, signal) : readFile(resolvePath(source), separator, reader);
}

async function readFile(file: string, separator: string | undefined, reader: SideReader): Promise<void> {
  const [head = Buffer.alloc(0)] = fileChunks(file);
  const found = [
    ...new Set(
      head
        .toString()
        .split(/[\r\n]/)[0]
        .replace(/"[^"]*"/g, '')
        .match(/[,;\t|]/g),
    ),
  ];
  if (!separator && found.length > 1)
    throw new Error(`The header of ${file} has ${found.length} possible separators. Name one with --separator.`);
  const scanner = new RecordScanner({ separator: separator ?? found[0] ?? ',', enclosure: '"' });
  let hasHeader = false;
  for await (const piece of wholePieces(fileChunks(file), (bytes) => scanner.wholeRecords(bytes))) {
    const startsWithMark = !hasHeader && piece.toString('utf8', 0, 3) === '\uFEFF';
    for (scanner.load(piece, startsWithMark ? 3 : 0); scanner.next(); hasHeader = true) {
      if (scanner.isOpen) throw new Error(`${file} ends inside a quoted value.`);
      const cells: Cells = [];
      for (let i = 0; i < scanner.count; i++) cells.push(scanner.text(i) || null);
      if (hasHeader) reader.row(cells);
      else reader.columns(cells.map((name) => name?.trim() ?? ''));
    }
  }
  if (!hasHeader) throw new Error(`${file} is empty.`);
}

/** Times are written without trailing zeros, and numbers plainly, as text files mostly have them. */
function textOf({ type }: Field): (value: NonNullable<Value>) => string | null {
  if (isDateType(type)) {
    const format = dateFormatter(dateMask('yyyy-MM-dd HH:mm:ss.SSSSSSSSS', { fractional: true }));
    return (value) => format(value as Timestamp).replace(/( 00:00:00)?\.0*$|(?<=\.\d*?)0+$/, '');
  }
  if (type === 'Number')
    return (value) => Decimal.parse((value as number).toString())?.toString() ?? (value as number).toString();
  if (type === 'Boolean') return (value) => (value ? 'Y' : 'N');
  return (value) => toJson(value, type)?.toString() || null;
}

function readTable(url: string, what: string, reader: SideReader, signal: AbortSignal): Promise<void> {
  return withDatabase(repointed('compared', url), signal, (database) => {
    const [, schema = '', name] = /^(?:([^.]+)\.)?(.+)$/s.exec(what) ?? [];
    const sql = /^\s*(select|with)\s/i.test(what) ? what : `SELECT * FROM ${database.names.table(schema, name)}`;
    return database.stream({ sql }, signal, async (columns, pieces) => {
      const format = database.format(columns);
      const [decode, texts] = [rowDecoder(format), format.fields.map(textOf)];
      reader.columns(format.fields.map((field) => field.name));
      for await (const piece of pieces)
        decode(piece, (row) => reader.row(row.map((value, i) => (value === null ? null : texts[i](value)))));
    });
  });
}

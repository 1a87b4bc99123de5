import { parquetMetadataAsync, parquetSchema, type FileMetaData, type SchemaTree } from 'hyparquet';
import { wholeBytes, type InputFile } from '../../io/file-system/input-file.js';
import { localCopyOf } from '../../io/file-system/local-copies.js';
import { localFileChunks, localFileSize } from '../../io/local-files.js';
import { messageOf, UnsupportedError } from '../../values/errors.js';
import type { Field } from '../../values/field.js';
import { nullRow } from '../../values/layout.js';
import type { Row, ValueType } from '../../values/value.js';
import { storedReader } from '../stored-values.js';
import { loadZstd } from '../../io/streams/zstd.js';
import { ColumnReader, type ColumnPlan, type ReadRange } from './column-reader.js';
import { storedIn } from './parquet-types.js';

/** The columns that are fetched side by side. Each takes a connection if the file is on a server. */
const COLUMNS_AT_ONCE = 4;
const TOO_LARGE = 'A page is over 512 MB.';

export interface ParquetField {
  path: string;
  parquetType: string;
  field: Field;
  /** Whether anything looks at its values. */
  isKept: boolean;
}

async function metadataOf(readRange: ReadRange, byteLength: number): Promise<FileMetaData> {
  const slice = async (start: number, end = byteLength): Promise<ArrayBuffer> =>
    new Uint8Array(await readRange(start, end)).buffer;
  const mark = (await readRange(Math.max(0, byteLength - 4), byteLength)).toString('latin1');
  if (mark === 'PARE') throw new UnsupportedError('An encrypted Parquet file');
  if (mark !== 'PAR1') throw new Error('It is not a Parquet file, or its end is missing.');
  return parquetMetadataAsync({ byteLength, slice }, { geoparquet: false }).catch((error: unknown) => {
    throw new Error(`Its metadata cannot be read: ${messageOf(error)}`, { cause: error });
  });
}

const isPlain = ({ children, element }: SchemaTree): boolean =>
  !children.length && element.repetition_type !== 'REPEATED';

/** A column that nothing looks at is read only if one of its values could be refused. */
function plansFor(fields: readonly ParquetField[], root: SchemaTree): ColumnPlan[] {
  return fields.flatMap(({ path, parquetType, field, isKept }, index) => {
    const column = root.children.find(({ element }) => element.name === path);
    if (!column) {
      const names = root.children.map(({ element }) => element.name);
      throw new Error(`It has no column "${path}". It has: ${names.join(', ')}.`);
    }
    if (!isPlain(column))
      throw new Error(`The column "${path}" is a list, a map or a group. Only plain columns can be read.`);
    const stored = storedIn(column.element, { type: field.type, parquetType });
    if (!isKept && stored.type === field.type) return [];
    const isText = stored.type === 'String' && column.element.type === 'BYTE_ARRAY';
    return { root, column, isText, read: storedReader(stored, field), index };
  });
}

async function* batchesIn(
  readRange: ReadRange,
  size: number,
  fields: readonly ParquetField[],
  batchRows: number,
): AsyncGenerator<Row[]> {
  const metadata = await metadataOf(readRange, size);
  const plans = plansFor(fields, parquetSchema(metadata));
  for (const { columns, num_rows } of metadata.row_groups) {
    const chunks = columns.flatMap(({ meta_data }) => meta_data ?? []);
    if (chunks.some(({ codec }) => codec === 'ZSTD')) await loadZstd();
    const readers = plans.map((plan) => {
      const { name } = plan.column.element;
      const chunk = chunks.find(({ path_in_schema }) => path_in_schema[0] === name);
      if (!chunk) throw new Error(`A row group lacks the column "${name}".`);
      return new ColumnReader(plan, chunk, readRange);
    });

    for (let left = Number(num_rows); left > 0;) {
      const empty = readers.filter(({ available }) => !available);
      while (empty.length) await Promise.all(empty.splice(0, COLUMNS_AT_ONCE).map((reader) => reader.load()));
      const length = Math.min(left, batchRows, ...readers.map(({ available }) => available));
      const rows: Row[] = [];
      while (rows.length < length) rows.push(nullRow(fields.length));
      for (const reader of readers) reader.fill(rows);
      left -= length;
      yield rows;
    }
  }
}

/** A file that cannot be read by range is first copied to a temporary one, which `remove` removes. */
async function rangesOf(file: InputFile): Promise<{ readRange: ReadRange; size: number; remove?: () => void }> {
  const { range, size } = file;
  if (range) return { readRange: (start, end) => wholeBytes(range({ start, end }), TOO_LARGE), size };
  const { path, remove } = await localCopyOf(file);
  const readRange: ReadRange = (start, end) => wholeBytes(localFileChunks(path, { start, end }), TOO_LARGE);
  return { readRange, size: localFileSize(path), remove };
}

/** The rows of a file, in batches. */
export async function* parquetBatches(
  file: InputFile,
  fields: readonly ParquetField[],
  batchRows: number,
): AsyncGenerator<Row[]> {
  const { readRange, size, remove } = await rangesOf(file);
  try {
    yield* batchesIn(readRange, size, fields, batchRows);
  } finally {
    remove?.();
  }
}

/** The plain columns of a file, each with the type of field that holds it without loss. */
export async function parquetColumns(file: InputFile): Promise<{ name: string; type: ValueType }[]> {
  const { readRange, size, remove } = await rangesOf(file);
  const { children } = parquetSchema(await metadataOf(readRange, size).finally(remove));
  return children.filter(isPlain).map(({ element }) => {
    const isBytes = element.type === 'BYTE_ARRAY' && !element.converted_type && !element.logical_type;
    return {
      name: element.name,
      type: storedIn(element, { type: isBytes ? 'Binary' : 'Timestamp', parquetType: '' }).type,
    };
  });
}

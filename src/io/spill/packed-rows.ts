import { RowReader, writeRow } from './row-codec.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Row } from '../../values/value.js';

/** Rows as bytes. These cross threads much faster than arrays, and Decimal values survive the copy. */
export type PackedRows = Uint8Array;

const scratch = new ByteWriter();

export function packRows(rows: readonly Row[]): PackedRows {
  for (const row of rows) writeRow(row, scratch);
  return scratch.take();
}

export const unpackRows = (bytes: PackedRows, options?: { slicesText: boolean }): Row[] =>
  new RowReader(bytes, options).rows();

import { ByteWriter } from '../../../values/byte-writer.js';
import { isNull } from '../../../values/convert.js';
import type { Row } from '../../../values/value.js';
import type { Operand } from '../../batch/terms.js';
import type { Parameter } from '../../encoding/parameters.js';
import { codecOf, NULL } from './binary-cells.js';

const [COMMA, QUOTE] = Buffer.from(',"');
const out = new ByteWriter();

export const quoted = (text: string): string => `"${/["\\]/.test(text) ? text.replace(/["\\]/g, '\\$&') : text}"`;

/** One operand's values in all the rows, as an array. */
export function textArray({ index, binding }: Operand, rows: readonly Row[]): Parameter {
  const { type } = binding;
  out.length = 0;
  for (let i = 0; i < rows.length; i++) {
    const value = rows[i][index];
    if (i) out.byte(COMMA);
    if (value === null || isNull(value)) out.text('NULL');
    else if (type === 'text' || type === 'untyped') out.text(quoted(binding.text(value)));
    else if (type === 'binary') out.text(`"\\\\x${binding.text(value)}"`);
    else {
      out.byte(QUOTE);
      binding.write(value, out);
      out.byte(QUOTE);
    }
  }
  return { type: 'untyped', text: `{${out.takeText()}}` };
}

const elementOids: Record<string, number | undefined> = {
  boolean: 16,
  bigint: 20,
  'double precision': 701,
  'character varying': 1043,
  date: 1082,
  'timestamp without time zone': 1114,
  'timestamp with time zone': 1184,
  numeric: 1700,
};

/** The same in the binary format, or undefined if a value cannot be written in that. */
export function binaryArray(operand: Operand, typeName: string, rows: readonly Row[]): Parameter | undefined {
  const codec = codecOf(operand, typeName);
  const oid = elementOids[typeName];
  if (!codec || !oid) return undefined;
  // The array has one dimension, may hold nulls, and counts from 1.
  const header = [1, 1, oid, rows.length, 1];
  header.forEach((word, i) => out.view.setInt32(4 * i, word));
  out.length = 4 * header.length;
  for (const row of rows) {
    const value = row[operand.index];
    if (value === null) out.append(NULL);
    else if (codec.fits(value)) codec.write(value as never, out);
    else return undefined;
  }
  return { type: 'untyped', text: '', bytes: out.take() };
}

import type { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { field } from '../../values/field.js';
import { valueWriter, type ValueWriter } from '../../values/format.js';
import type { Column } from '../../values/layout.js';
import type { Cell } from '../../values/line-writer.js';
import type { ValueType } from '../../values/value.js';
import { isInCents } from '../excel/cents.js';
import { markupCell, textCell } from '../markup-cells.js';
import { escapeJson } from './value.js';

/** A mask is a faster way to write an amount in whole cents. */
const writeCents = valueWriter(field('', 'Number', { mask: '0.0#', decimal: '.' }));

const literalWriters: Partial<Record<ValueType, ValueWriter>> = {
  Boolean: (value, out) => out.text(value ? 'true' : 'false'),
  Integer: valueWriter(field('', 'Integer', { mask: '0' })),
  Number: (value, out) =>
    isInCents(value as number)
      ? writeCents(value, out)
      : out.text(Number.isFinite(value) ? javaDoubleText(value as number) : 'null'),
  BigNumber: (value, out) => out.text((value as Decimal).toJavaString()),
};

/** The cell that writes a field as a member of an object. `key` is all that comes before the value. */
export function memberCell(key: string, { index, field }: Column): Cell {
  const write = literalWriters[field.type];
  const ifNull = `${key}null`;
  return write
    ? markupCell(index, write, { before: key, after: '', ifNull })
    : textCell(index, field, escapeJson, { before: `${key}"`, after: '"', ifNull });
}

import { converter } from '../../values/convert.js';
import { Decimal } from '../../values/decimal.js';
import { retyped, type Field } from '../../values/field.js';
import { requireLong } from '../../values/long-range.js';
import { trim, type Trim } from '../../values/text.js';
import { isDateType, isNumericType, ValueError, type Value, type ValueType } from '../../values/value.js';
import { zoneNamed } from '../../values/zone.js';
import type { Cell } from './cells.js';

type FilledCell = NonNullable<Cell> | bigint;

type CellType = 'String' | 'Number' | 'Boolean' | 'Date';

function typeOf(cell: FilledCell): CellType {
  if (typeof cell === 'string') return 'String';
  if (typeof cell === 'number' || typeof cell === 'bigint') return 'Number';
  return typeof cell === 'boolean' ? 'Boolean' : 'Date';
}

/** For each type of cell, whether strict types allow it in a field of a type. */
const isAllowedAs: Record<CellType, (fieldType: ValueType) => boolean> = {
  String: (fieldType) => !['Boolean', 'Date', 'Integer', 'Number'].includes(fieldType),
  Number: (fieldType) => fieldType === 'String' || isNumericType(fieldType),
  Boolean: (fieldType) => fieldType === 'String' || fieldType === 'Boolean',
  Date: (fieldType) => fieldType === 'String' || isDateType(fieldType),
};

/** Throws for a cell that strict types do not allow in a field. */
export function checkCellType(cell: FilledCell, { name, type }: Field): void {
  if (!isAllowedAs[typeOf(cell)](type))
    throw new ValueError(`Field "${name}": strict types allow no ${typeOf(cell)} cell as ${type}.`, name);
}

/** Converts cells to a field's type. It uses the field's mask, and not the cell's format. */
export function cellReader(field: Field, sides: Trim): (cell: FilledCell) => Value {
  function converterFrom(type: ValueType): (value: Value) => Value {
    if (type === field.type) return (value) => value;
    // The converter is made at its first use, because the mask only has to suit the types of cell that occur.
    let convert: (value: Value) => Value;
    return (value) => (convert ??= converter({ ...retyped(field, type), length: -1, precision: -1 }, field))(value);
  }

  const fromText = converterFrom('String');
  const fromNumber = converterFrom('Number');
  const fromBoolean = converterFrom('Boolean');
  const fromDate = converterFrom('Date');
  const fromDecimal = converterFrom('BigNumber');
  const fromLargeNumber = (value: Decimal): Value =>
    fromDecimal(field.type === 'Integer' ? requireLong(value, field.name) : value);
  const zone = zoneNamed();

  return (cell) => {
    if (typeof cell === 'string') return fromText(trim(cell, sides));
    if (typeof cell === 'boolean') return fromBoolean(cell);
    if (typeof cell === 'bigint')
      return field.type === 'String' && !field.mask ? String(cell) : fromLargeNumber(new Decimal(cell, 0));
    if (typeof cell !== 'number') return fromDate(zone.toInstant(cell.wall));
    if (field.type === 'Integer' && Math.abs(cell) > 2 ** 63) return fromLargeNumber(Decimal.ofDouble(cell));
    // A number such as 20240229 in a date field is parsed as text, with the field's mask.
    return isDateType(field.type) ? fromText(Decimal.ofDouble(cell).stripZeros(0).toString()) : fromNumber(cell);
  };
}

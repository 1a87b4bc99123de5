import { converter } from '../../values/convert.js';
import { Decimal } from '../../values/decimal.js';
import { retyped, type Field } from '../../values/field.js';
import { requireLong } from '../../values/long-range.js';
import { trim, type Trim } from '../../values/text.js';
import { isDateType, isNumericType, ValueError, type Value, type ValueType } from '../../values/value.js';
import { zoneNamed } from '../../values/zone.js';
import type { Cell } from './cells.js';

type Filled = NonNullable<Cell> | bigint;

type CellType = 'String' | 'Number' | 'Boolean' | 'Date';

const typeOf = (cell: Filled): CellType =>
  typeof cell === 'string'
    ? 'String'
    : typeof cell === 'number' || typeof cell === 'bigint'
      ? 'Number'
      : typeof cell === 'boolean'
        ? 'Boolean'
        : 'Date';

const strictly: Record<CellType, (wanted: ValueType) => boolean> = {
  String: (wanted) => !['Boolean', 'Date', 'Integer', 'Number'].includes(wanted),
  Number: (wanted) => wanted === 'String' || isNumericType(wanted),
  Boolean: (wanted) => wanted === 'String' || wanted === 'Boolean',
  Date: (wanted) => wanted === 'String' || isDateType(wanted),
};

/** Throws for a cell that strict types do not allow in a field. */
export function checkCellType(cell: Filled, { name, type }: Field): void {
  if (!strictly[typeOf(cell)](type))
    throw new ValueError(`Field "${name}": strict types allow no ${typeOf(cell)} cell as ${type}.`, name);
}

/** Converts cells to a field's type, by the field's mask and not the cell's format. */
export function cellReader(field: Field, sides: Trim): (cell: Filled) => Value {
  const from = (type: ValueType): ((value: Value) => Value) => {
    let convert: (value: Value) => Value;
    // A mask need suit only the kinds of cell that turn up.
    return type === field.type
      ? (value) => value
      : (value) => (convert ??= converter({ ...retyped(field, type), length: -1, precision: -1 }, field))(value);
  };
  const [text, number, boolean, date] = [from('String'), from('Number'), from('Boolean'), from('Date')];
  const decimal = from('BigNumber');
  const zone = zoneNamed();
  const large = (value: Decimal): Value => decimal(field.type === 'Integer' ? requireLong(value, field.name) : value);
  return (cell) => {
    if (typeof cell === 'string') return text(trim(cell, sides));
    if (typeof cell === 'boolean') return boolean(cell);
    if (typeof cell === 'bigint')
      return field.type === 'String' && !field.mask ? String(cell) : large(new Decimal(cell, 0));
    if (typeof cell !== 'number') return date(zone.toInstant(cell.wall));
    if (field.type === 'Integer' && Math.abs(cell) > 2 ** 63) return large(Decimal.ofDouble(cell));
    return isDateType(field.type) ? text(Decimal.ofDouble(cell).stripZeros(0).toString()) : number(cell);
  };
}

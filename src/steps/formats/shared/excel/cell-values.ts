import { converter } from '../../../../values/convert.js';
import { Decimal } from '../../../../values/decimal.js';
import { retyped, type Field } from '../../../../values/field.js';
import { trim, type Trim } from '../../../../values/text.js';
import { isDateType, isNumericType, ValueError, type Value, type ValueType } from '../../../../values/value.js';
import { zoneNamed } from '../../../../values/zone.js';
import type { Cell } from './cells.js';

type CellType = 'String' | 'Number' | 'Boolean' | 'Date';

const typeOf = (cell: NonNullable<Cell>): CellType =>
  typeof cell === 'string'
    ? 'String'
    : typeof cell === 'number'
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
export function checkCellType(cell: NonNullable<Cell>, { name, type }: Field): void {
  if (!strictly[typeOf(cell)](type))
    throw new ValueError(`Field "${name}": strict types allow no ${typeOf(cell)} cell as ${type}.`, name);
}

/** Converts cells to a field's type, by the field's mask and not the cell's format. */
export function cellReader(field: Field, sides: Trim): (cell: NonNullable<Cell>) => Value {
  const from = (type: CellType): ((value: Value) => Value) => {
    let convert: (value: Value) => Value;
    // A mask need suit only the kinds of cell that turn up.
    return type === field.type
      ? (value) => value
      : (value) => (convert ??= converter({ ...retyped(field, type), length: -1, precision: -1 }, field))(value);
  };
  const [text, number, boolean, date] = [from('String'), from('Number'), from('Boolean'), from('Date')];
  const zone = zoneNamed();
  return (cell) => {
    if (typeof cell === 'string') return text(trim(cell, sides));
    if (typeof cell === 'boolean') return boolean(cell);
    if (typeof cell !== 'number') return date(zone.toInstant(cell.wall));
    return isDateType(field.type) ? text(Decimal.ofDouble(cell).stripZeros(0).toString()) : number(cell);
  };
}

import { field, type Field } from '../../values/field.js';

/** JDBC's column types, as far as Kettle tells them apart. */
export type SqlType =
  | 'text'
  | 'tinyint'
  | 'smallint'
  | 'integer'
  | 'bigint'
  | 'unsigned bigint'
  | 'decimal'
  | 'float'
  | 'boolean'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'binary'
  | 'address'
  | 'other';

/** A column of a result, as plain data. */
export interface SqlColumn {
  name: string;
  type: SqlType;
  /** The most characters of a text or digits of a number, or -1 if there is no limit. */
  size: number;
  /** The digits after the point, in a number or in the seconds of a time, or -1 if there is no limit. */
  scale: number;
  /** How cells are written, if that is not the usual text or bytes of the type. */
  textFormat?: 'hex' | 'bytea' | 'bits' | 'year' | 'money';
  /** What a date of zeros is read as. Without this, such a date is an error. */
  zeroDate?: 'null' | 'year one';
  /** The dialect's own code for the type. */
  nativeType?: number;
  /** The server's name for the type, where the dialect needs that in place of a code. */
  typeName?: string;
}

interface FieldRules {
  hasTimestamps: boolean;
  keepsTextLengths: boolean;
}

const integerLengths: Partial<Record<SqlType, number>> = { tinyint: 2, smallint: 4, integer: 9, bigint: 15 };

export const isIntegerColumn = ({ type }: Pick<SqlColumn, 'type'>): boolean =>
  type in integerLengths || type === 'unsigned bigint';

/** The field that Kettle makes of a column. */
export function fieldOf(column: SqlColumn, index: number, rules: FieldRules): Field {
  const { type, size: length, scale: precision } = column;
  const name = column.name.trim() ? column.name : `Field${index + 1}`;
  const isWide = length > 15 || precision > 15;
  switch (type) {
    case 'text':
      return field(name, 'String', { length: rules.keepsTextLengths ? length : -1 });
    case 'unsigned bigint':
      return field(name, 'BigNumber', { length: 16, precision: 0 });
    case 'decimal':
      if (precision === 0 && length > 0 && length <= 18) return field(name, 'Integer', { length, precision });
      return field(name, isWide || length < 1 ? 'BigNumber' : 'Number', {
        length: length < 126 ? length : -1,
        precision: precision < 126 ? precision : -1,
      });
    case 'float':
      return field(name, isWide ? 'BigNumber' : 'Number', { length, precision: precision || -1 });
    case 'boolean':
      return field(name, 'Boolean');
    case 'date':
    case 'time':
      return field(name, 'Date', { isFromDatabase: true });
    case 'timestamp':
      return field(name, rules.hasTimestamps ? 'Timestamp' : 'Date', { length: precision, isFromDatabase: true });
    case 'binary':
      return field(name, 'Binary');
    case 'address':
      return field(name, 'Internet Address');
    case 'other':
      return field(name, 'String', { precision: 0 });
    default:
      return field(name, 'Integer', { length: integerLengths[type], precision: 0 });
  }
}

import type { Field } from '../../values/field.js';

/** Kettle takes a String of this length to have no limit. */
export const CLOB = 9_999_999;

/** How a database writes Kettle's column types and its literals in a script. */
export interface ScriptFormat {
  time(isTimestamp: boolean): string;
  boolean: string;
  /** The type of a number that is the whole primary key. */
  key?: string;
  number(field: Field): string;
  text(length: number): string;
  binary: string;
  textLiteral(text: string): string;
  binaryLiteral(hex: string): string;
  /** How a Date is written if the step has no mask. Without this, it is quoted text in the field's own mask. */
  date?: { mask: string; literal(quotedText: string): string };
  /** The words before the name of a table that is to be emptied. The default is TRUNCATE TABLE. */
  truncate?: string;
  definitions?: DefinitionFormat;
}

/** What `samovar ddl` needs besides: types for where Kettle's would lose data, and the ways to change a table. */
export interface DefinitionFormat {
  /** For a String without a length, and for a BigNumber without a length or precision. */
  anyText?: string;
  anyDecimal?: string;
  /** For a BigNumber that has both. */
  decimal?(length: number, precision: number): string;
  date?: string;
  timestamp?: string;
  /** The type of a key that the server counts up, if that is not `key`. */
  counter?: string;
  /** What follows ALTER TABLE and its name. It must keep the column's default and constraints, which are in `rest`. */
  changeType?(column: string, type: string, rest: string | undefined): string | undefined;
  /** What follows a column in an index that has all of `fields`. */
  indexPrefix?(field: Field, fields: readonly Field[]): string;
}

export const setDataType = (column: string, type: string): string => `ALTER COLUMN ${column} SET DATA TYPE ${type}`;

export const quotedText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

export const withBackslashEscapes = (text: string): string =>
  text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');

/** The type of a number on a server that has the standard's types, under the names `decimal` and `double`. */
export const standardNumber =
  (decimal: string, double: string): ScriptFormat['number'] =>
  ({ length, precision }) => {
    if (length < 1) return double;
    if (precision > 0 || length > 18) return `${decimal}(${length}, ${Math.max(precision, 0)})`;
    if (length > 9) return 'BIGINT';
    return length < 5 ? 'SMALLINT' : 'INTEGER';
  };

/** The type of a text: VARCHAR up to `most` characters, or `long` if it is longer or has no length. */
export const varcharUpTo =
  (most: number, long: string): ScriptFormat['text'] =>
  (length) =>
    length > 0 && length <= most ? `VARCHAR(${length})` : long;

export const standardFormat: ScriptFormat = {
  time: () => 'TIMESTAMP',
  boolean: 'BOOLEAN',
  number: standardNumber('NUMERIC', 'DOUBLE PRECISION'),
  text: varcharUpTo(CLOB - 1, 'TEXT'),
  binary: 'BLOB',
  textLiteral: quotedText,
  binaryLiteral: (hex) => `X'${hex}'`,
};

import type { Field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import { isIntegerColumn, type SqlColumn } from '../encoding/columns.js';
import type { Binding, Parameter } from '../encoding/parameters.js';

/** Where a value is in a row. */
export interface Slot {
  index: number;
  field: Field;
}

export const operators = [
  '=',
  '= ~NULL',
  '<>',
  '<',
  '<=',
  '>',
  '>=',
  'LIKE',
  'BETWEEN',
  'IS NULL',
  'IS NOT NULL',
] as const;
/** With '', the condition's `column` is the whole of its SQL. */
export type Operator = (typeof operators)[number] | 'IS NULL OR <=' | '';

/** What the catalog says of a column. */
export interface ColumnFacts extends Pick<SqlColumn, 'type' | 'size' | 'scale' | 'nativeType'> {
  name: string;
  /** The server's own names for its type, character set and collation. */
  typeName: string;
  charset?: string;
  collation?: string;
  /** Whether two texts are equal only if they are identical, apart from trailing blanks. */
  comparesExactly?: boolean;
  /** Whether it gets the next number of a counter (auto-increment or a sequence) when it is given no value. */
  isCounter?: boolean;
  /** Whether INSERT refuses to give it a value. */
  isLocked?: boolean;
  /** Whether a write may store another value than it was given, as in a generated column or one that a trigger sets. */
  isDerived?: boolean;
  /** Whether it is NOT NULL. It is only set if a bulk load would accept a null even so. */
  refusesNull?: boolean;
  /** Whether INSERT fails if the column is left out. It is only set if a bulk load would not fail. */
  isRequired?: boolean;
}

/** A value of a row that is compared with a column, or written to it. */
export interface Operand {
  /** The quoted name of the column. */
  column: string;
  facts: ColumnFacts | undefined;
  index: number;
  field: Field;
  binding: Binding;
}

/** One condition of a WHERE clause, with up to two operands. */
export interface Condition {
  column: string;
  operator: Operator;
  operands: Operand[];
}

export const isEquality = ({ operator }: Condition): boolean => operator === '=' || operator === '= ~NULL';

export const operandsOf = (conditions: readonly Condition[]): Operand[] =>
  conditions.flatMap(({ operands }) => operands);

/**
 * Whether the column's values are compared without conversion. MySQL converts both '1' and '01' to 1 to compare them
 * with a number.
 */
export function comparesAsStored({ binding: { type }, facts }: Operand): boolean {
  if (!facts) return false;
  if (type === 'integer' || type === 'decimal') return isIntegerColumn(facts) || facts.type === 'decimal';
  if (type === 'time') return facts.type === 'date' || facts.type === 'timestamp';
  return type === 'text' && facts.type === 'text';
}

/**
 * Makes a test of whether a row has its own number for the counter column. It always passes if that column is not among
 * the values.
 */
export function ownNumberTest(values: readonly Operand[]): (row: Row) => boolean {
  const counter = values.find(({ facts }) => facts?.isCounter);
  if (!counter) return () => true;
  return ({ [counter.index]: value }) =>
    Math.abs(Number(counter.binding.type === 'integer' ? value : counter.binding.bind(value).text)) >= 1;
}

/**
 * Writes a WHERE clause. `toSql` is called for each value in order, and `isNull` writes the test of whether a value is
 * null.
 */
export function whereSql(
  conditions: readonly Condition[],
  toSql: (operand: Operand) => string,
  isNull = (operand: Operand): string => `${toSql(operand)} IS NULL`,
): string {
  const parts = conditions.map(({ column, operator, operands }) => {
    const values = operands.map((operand) => toSql(operand)).join(' AND ');
    if (operator === '= ~NULL') return `(${column} = ${values} OR (${column} IS NULL AND ${isNull(operands[0])}))`;
    if (operator === 'IS NULL OR <=') return `(${column} IS NULL OR ${column} <= ${values})`;
    return `${column} ${operator} ${values}`;
  });
  return parts.join(' AND ') || '1 = 1';
}

/** A WHERE clause with `?` placeholders, and a function that gives their parameters for a row. */
export function whereWithPlaceholders(conditions: readonly Condition[]): {
  sql: string;
  bind: (row: Row) => Parameter[];
} {
  const binders: ((row: Row) => Parameter)[] = [];
  const sql = whereSql(
    conditions,
    ({ binding, index }) => {
      binders.push((row) => binding.bind(row[index]));
      return '?';
    },
    ({ binding, index }) => {
      // Servers cannot always tell the type of a parameter that is only tested for null.
      binders.push((row) => ({ type: 'integer', text: binding.bind(row[index]).text === null ? '1' : '0' }));
      return '? = 1';
    },
  );
  return { sql, bind: (row) => binders.map((bind) => bind(row)) };
}

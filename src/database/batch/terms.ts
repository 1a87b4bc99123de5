import type { Field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import { isIntegerColumn, type SqlColumn } from '../encoding/columns.js';
import type { Binding, Parameter } from '../encoding/parameters.js';

/** Where a value lies in a row. */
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
export type Operator = (typeof operators)[number] | 'IS NULL OR <=';

/** What the catalog says of a column. */
export interface ColumnFacts extends Pick<SqlColumn, 'type' | 'size' | 'scale' | 'nativeType'> {
  name: string;
  /** The server's own words for its type, character set and collation. */
  typeName: string;
  charset?: string;
  collation?: string;
  /** Whether two texts are equal only if they are the same, trailing blanks aside. */
  comparesExactly?: boolean;
  /** Whether it takes the next number of a counter when it is given no value. */
  isCounter?: boolean;
  /** Whether INSERT refuses to give it a value. */
  isLocked?: boolean;
  /** Whether an update of other columns may change it, as it does a generated one. */
  isDerived?: boolean;
  /** Whether it is NOT NULL. Only set where a bulk load would take a null all the same. */
  refusesNull?: boolean;
  /** Whether INSERT fails if it is left out. Only set where a bulk load would not. */
  isRequired?: boolean;
}

/** A row's value that meets a table's column. */
export interface Operand {
  /** Quoted. */
  column: string;
  facts: ColumnFacts | undefined;
  index: number;
  field: Field;
  binding: Binding;
}

/** One part of a WHERE clause, with no, one or two operands. */
export interface Condition {
  column: string;
  operator: Operator;
  operands: Operand[];
}

export const isEquality = ({ operator }: Condition): boolean => operator === '=' || operator === '= ~NULL';

export const operandsOf = (conditions: readonly Condition[]): Operand[] =>
  conditions.flatMap(({ operands }) => operands);

/** Whether the column's values are compared as they are. Against a number, MySQL takes '1' and '01' to be the same. */
export function comparesAsStored({ binding: { type }, facts }: Operand): boolean {
  if (!facts) return false;
  if (type === 'integer' || type === 'decimal') return isIntegerColumn(facts) || facts.type === 'decimal';
  return type === 'time'
    ? facts.type === 'date' || facts.type === 'timestamp'
    : type === 'text' && facts.type === 'text';
}

/** Tells whether a row has a number of its own for the counter column, if that is among the values. */
export function bringsNumber(values: readonly Operand[]): (row: Row) => boolean {
  const counter = values.find(({ facts }) => facts?.isCounter);
  if (!counter) return () => true;
  return ({ [counter.index]: value }) =>
    Math.abs(Number(counter.binding.type === 'integer' ? value : counter.binding.bind(value).text)) >= 1;
}

/** A WHERE clause. `spell` is called for each value in turn; `isNull` spells the test of whether one is null. */
export function whereSql(
  conditions: readonly Condition[],
  spell: (operand: Operand) => string,
  isNull = (operand: Operand): string => `${spell(operand)} IS NULL`,
): string {
  const parts = conditions.map(({ column, operator, operands }) => {
    const values = operands.map((operand) => spell(operand)).join(' AND ');
    if (operator === '= ~NULL') return `(${column} = ${values} OR (${column} IS NULL AND ${isNull(operands[0])}))`;
    if (operator === 'IS NULL OR <=') return `(${column} IS NULL OR ${column} <= ${values})`;
    return `${column} ${operator} ${values}`;
  });
  return parts.join(' AND ') || '1 = 1';
}

/** A WHERE clause with `?` marks, and what makes their parameters from a row. */
export function whereWithPlaceholders(conditions: readonly Condition[]): {
  sql: string;
  bind: (row: Row) => Parameter[];
} {
  const binders: ((row: Row) => Parameter)[] = [];
  const sql = whereSql(
    conditions,
    ({ binding, index }) => (binders.push((row) => binding.bind(row[index])), '?'),
    ({ binding, index }) => {
      // Servers cannot always tell the type of a parameter that is only tested for null.
      binders.push((row) => ({ type: 'integer', text: binding.bind(row[index]).text === null ? '1' : '0' }));
      return '? = 1';
    },
  );
  return { sql, bind: (row) => binders.map((bind) => bind(row)) };
}

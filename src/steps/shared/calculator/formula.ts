import type { Variables } from '../../../project/variables.js';
import { materialized, type Field } from '../../../values/field.js';
import { nativeFormatter } from '../../../values/java-text.js';
import type { Column } from '../../../values/layout.js';
import type { Row, Value, ValueType } from '../../../values/value.js';

/** The inputs for compiling one line of the calculator. Reading `a`, `b` or `c` throws if the line does not name that field. */
export interface Operands {
  readonly a: Column;
  readonly b: Column;
  readonly c: Column;
  hasC: boolean;
  result: Field;
  variables: Variables;
  failsIfNoFile: boolean;
}

export type Reader<T> = (row: Row) => T | null;

/** A compiled line. Its value is of `type`, and is converted to the result's type afterwards. */
export interface Formula {
  type: ValueType;
  compute: Reader<Value>;
}

export interface CalculatorFunction {
  /** The result's type where the line names none. */
  defaultType: ValueType;
  compile(operands: Operands): Formula;
}

/** A function whose value always has the same type. */
export const returning = (type: ValueType, compile: (operands: Operands) => Reader<Value>): CalculatorFunction => ({
  defaultType: type,
  compile: (operands) => ({ type, compute: compile(operands) }),
});

/** Applies a function to a value that is not null. */
export const unary =
  <A, Result>(read: Reader<A>, apply: (a: A) => Result | null): Reader<Result> =>
  (row) => {
    const a = read(row);
    return a === null ? null : apply(a);
  };

/** Applies a function to two values, unless one is null. */
export const binary =
  <A, B, Result>(readA: Reader<A>, readB: Reader<B>, apply: (a: A, b: B) => Result): Reader<Result> =>
  (row) => {
    const a = readA(row);
    const b = a === null ? null : readB(row);
    return a === null || b === null ? null : apply(a, b);
  };

/** Reads a field as the text that Java's `toString` gives for its value. */
export const nativeText = (column: Column): Reader<string> =>
  column.field.type === 'String'
    ? (column.reader() as Reader<string>)
    : unary(column.reader(), nativeFormatter(materialized(column.field)));

export const wholeNumber = (column: Column): Reader<number> => unary(column.readerAs('Integer'), Number);

import type { Field } from '../../values/field.js';
import type { Parameter, ParameterType } from '../encoding/parameters.js';

type Direction = 'IN' | 'OUT' | 'INOUT';

export interface Call {
  /** The name of the procedure, as SQL. */
  name: string;
  directions: readonly Direction[];
  hasResult: boolean;
  /** PostgreSQL's option escapeSyntaxCallMode, in lower case. */
  mode: string;
  /** The result, and then each OUT and INOUT argument. */
  outputs: readonly Field[];
}

/** The parameters that a call sends, which are all but its OUT arguments, and a question mark for each. */
export function inputsOf(
  { directions }: Call,
  given: readonly Parameter[],
): { parameters: Parameter[]; placeholders: string } {
  const parameters = given.filter((_, i) => directions[i] !== 'OUT');
  return { parameters, placeholders: parameters.map(() => '?').join(', ') };
}

const resultTypes: Partial<Record<Field['type'], ParameterType>> = {
  Integer: 'integer',
  Number: 'double',
  BigNumber: 'decimal',
  Boolean: 'boolean',
  Date: 'time',
  Timestamp: 'time',
  Binary: 'binary',
};

/** A parameter for the result, if there is one, and one for each argument. `outputs` are those that the call sets. */
export function argumentsOf(
  { directions, hasResult, outputs: [result] }: Call,
  given: readonly Parameter[],
): { parameters: Parameter[]; outputs: number[] } {
  const parameters = hasResult ? [{ type: resultTypes[result.type] ?? 'text', text: null }, ...given] : [...given];
  const all = hasResult ? ['OUT', ...directions] : directions;
  return { parameters, outputs: all.flatMap((direction, index) => (direction === 'IN' ? [] : index)) };
}

/** The order in which a block takes the parameters, if it first sets a variable for each output. */
export const outputsFirst = (parameters: readonly Parameter[], outputs: readonly number[]): Parameter[] => [
  ...outputs.map((index) => parameters[index]),
  ...parameters.filter((_, index) => !outputs.includes(index)),
];

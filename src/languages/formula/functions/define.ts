import type { Row } from '../../../values/value.js';
import type { Operand, PresentOperand } from '../values.js';

export type Evaluate = (row: Row) => Operand;

export interface FormulaFunction {
  minArguments: number;
  maxArguments: number;
  /** Receives the arguments unevaluated. */
  compile: (terms: Evaluate[]) => Evaluate;
}

export type Library = Record<string, FormulaFunction>;

/** Defines a function that decides for itself which arguments to evaluate. */
export const lazy = (
  minArguments: number,
  maxArguments: number,
  compile: FormulaFunction['compile'],
): FormulaFunction => ({
  minArguments,
  maxArguments,
  compile,
});

const isMissing = (value: Operand): value is null | undefined => value === null || value === undefined;

/** Defines a function that returns #N/A if any argument is blank or #N/A. */
export function strict(
  minArguments: number,
  maxArguments: number,
  work: (...values: PresentOperand[]) => Operand,
): FormulaFunction {
  return lazy(minArguments, maxArguments, (terms) => {
    const [first, second] = terms;
    if (terms.length === 2) {
      return (row) => {
        const a = first(row);
        const b = second(row);
        return isMissing(a) || isMissing(b) ? undefined : work(a, b);
      };
    }
    return (row) => {
      const values = terms.map((term) => term(row));
      return values.some(isMissing) ? undefined : work(...(values as PresentOperand[]));
    };
  });
}

/** Replaces each list with its items. */
export const flattened = (values: Operand[]): Operand[] =>
  values.flatMap((value) => (Array.isArray(value) ? flattened(value) : [value]));
export const nonBlankValues = (values: Operand[]): PresentOperand[] =>
  flattened(values).filter((value) => !isMissing(value));

import type { Field } from '../../values/field.js';
import type { Parameter } from '../encoding/parameters.js';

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

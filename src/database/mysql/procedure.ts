import type { Parameter } from '../encoding/parameters.js';
import { inputsOf, type Call } from '../sql/call.js';
import type { Statement } from '../statement.js';

/** OUT and INOUT arguments are passed in user variables. */
export function callStatements(call: Call, given: readonly Parameter[]): Statement[] {
  if (call.hasResult) {
    const { parameters, placeholders } = inputsOf(call, given);
    return [{ sql: `SELECT ${call.name}(${placeholders})`, parameters }];
  }

  const values = call.directions.map((direction, i) => (direction === 'IN' ? '?' : `@samovar_${i}`));
  const variables = values.filter((value) => value !== '?');
  const statement = {
    sql: `CALL ${call.name}(${values.join(', ')})`,
    parameters: given.filter((_, i) => values[i] === '?'),
  };
  if (!variables.length) return [statement];

  const setVariables = {
    sql: `SET ${variables.map((variable) => `${variable} = ?`).join(', ')}`,
    parameters: given.filter((_, i) => values[i] !== '?'),
  };
  return [setVariables, statement, { sql: `SELECT ${variables.join(', ')}` }];
}

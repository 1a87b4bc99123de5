import type { Parameter } from '../encoding/parameters.js';
import { inputsOf, type Call } from '../sql/call.js';
import type { Statement } from '../statement.js';

/** A function gives its result as a row. */
export function callStatements(call: Call, given: readonly Parameter[]): Statement[] {
  const { parameters, placeholders } = inputsOf(call, given);
  return [{ sql: `CALL ${call.name}(${placeholders})`, parameters }];
}

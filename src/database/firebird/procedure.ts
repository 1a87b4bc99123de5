import type { Parameter } from '../encoding/parameters.js';
import { inputsOf, type Call } from '../sql/call.js';
import type { Statement } from '../statement.js';

/** A procedure gives its outputs as one row. */
export function callStatements(call: Call, given: readonly Parameter[]): Statement[] {
  const { parameters, placeholders } = inputsOf(call, given);
  return [{ sql: `EXECUTE PROCEDURE ${call.name}${placeholders && `(${placeholders})`}`, parameters }];
}

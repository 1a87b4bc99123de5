import type { Parameter } from '../encoding/parameters.js';
import { argumentsOf, type Call } from '../sql/call.js';
import type { Statement } from '../statement.js';

/** ODBC has the same escape for calls as JDBC. */
export function callStatements(call: Call, given: readonly Parameter[]): Statement[] {
  const sql = `{${call.hasResult ? '? = ' : ''}call ${call.name}(${given.map(() => '?').join(', ')})}`;
  return [{ sql, ...argumentsOf(call, given) }];
}

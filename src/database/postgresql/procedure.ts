import type { Parameter } from '../encoding/parameters.js';
import { inputsOf, type Call } from '../sql/call.js';
import type { Statement } from '../statement.js';

export function callStatements(call: Call, given: readonly Parameter[]): Statement[] {
  const { name, directions, hasResult, mode } = call;
  const { parameters, placeholders } = inputsOf(call, given);
  const usesCall = mode === 'call' || (mode === 'callifnoreturn' && !hasResult);
  if (!usesCall) return [{ sql: `SELECT * FROM ${name}(${placeholders}) AS result`, parameters }];

  const values = directions.map((direction) => (direction === 'OUT' ? 'NULL' : '?'));
  return [{ sql: `CALL ${name}(${values.join(', ')})`, parameters }];
}

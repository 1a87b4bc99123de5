import type { Parameter, ParameterType } from '../encoding/parameters.js';
import { argumentsOf, outputsFirst, type Call } from '../sql/call.js';
import type { Statement } from '../statement.js';

const variableTypes: Record<ParameterType, string> = {
  text: 'nvarchar(max)',
  untyped: 'nvarchar(max)',
  integer: 'bigint',
  double: 'float',
  decimal: 'decimal(38, 10)',
  boolean: 'bit',
  time: 'datetime2',
  binary: 'varbinary(max)',
};

/** The outputs are put into variables, and selected after any results of the procedure itself. */
export function callStatements(call: Call, given: readonly Parameter[]): Statement[] {
  const { parameters, outputs } = argumentsOf(call, given);
  const variable = (index: number): string => `@out${index}`;
  const values = parameters.map((_, index) => (outputs.includes(index) ? `${variable(index)} OUTPUT` : '?'));
  const exec = `EXEC ${call.hasResult ? `${variable(0)} = ` : ''}${call.name} ${values.slice(call.hasResult ? 1 : 0).join(', ')}`;
  if (!outputs.length) return [{ sql: exec, parameters }];
  const declared = outputs.map((index) => `${variable(index)} ${variableTypes[parameters[index].type]} = ?`);
  return [
    {
      sql: `DECLARE ${declared.join(', ')}; ${exec}; SELECT ${outputs.map(variable).join(', ')}`,
      parameters: outputsFirst(parameters, outputs),
      readsLastResult: true,
    },
  ];
}

import type { Parameter, ParameterType } from '../encoding/parameters.js';
import { argumentsOf, outputsFirst, type Call } from '../sql/call.js';
import type { Statement } from '../statement.js';

interface Variable {
  type: string;
  /** Gives its value in a form that does not depend on the session's settings. */
  read(name: string): string;
}

const asItIs = (name: string): string => name;
const number: Variable = { type: 'NUMBER', read: (name) => `TO_CHAR(${name}, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')` };
const text: Variable = { type: 'VARCHAR2(32767)', read: asItIs };
const variables: Record<ParameterType, Variable> = {
  text,
  untyped: text,
  integer: number,
  double: number,
  decimal: number,
  boolean: number,
  time: { type: 'TIMESTAMP(9)', read: (name) => `TO_CHAR(${name}, 'YYYY-MM-DD HH24:MI:SS.FF9')` },
  binary: { type: 'RAW(32767)', read: asItIs },
};

/** The outputs are put into variables and come back as text, so that they never pass through a float or a Date. */
export function callStatements(call: Call, given: readonly Parameter[]): Statement[] {
  const { parameters, outputs } = argumentsOf(call, given);
  const nameOf = (index: number): string => `samovar_${index}`;
  const values = parameters.map((_, index) => (outputs.includes(index) ? nameOf(index) : '?'));
  const invocation = `${call.hasResult ? `${nameOf(0)} := ` : ''}${call.name}(${values.slice(call.hasResult ? 1 : 0).join(', ')});`;
  if (!outputs.length) return [{ sql: `BEGIN ${invocation} END;`, parameters }];
  const declared = outputs.map((index) => `${nameOf(index)} ${variables[parameters[index].type].type} := ?;`);
  const returned = outputs.map((index) => `? := ${variables[parameters[index].type].read(nameOf(index))};`);
  const receivers = outputs.map((index): Parameter => ({
    type: parameters[index].type === 'binary' ? 'binary' : 'text',
    text: null,
  }));
  return [
    {
      sql: `DECLARE ${declared.join(' ')} BEGIN ${invocation} ${returned.join(' ')} END;`,
      parameters: [...outputsFirst(parameters, outputs), ...receivers],
      outputs: receivers.map((_, i) => parameters.length + i),
    },
  ];
}

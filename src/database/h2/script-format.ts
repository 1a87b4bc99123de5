import { CLOB, standardFormat, standardNumber, varcharUpTo, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  ...standardFormat,
  key: 'IDENTITY',
  number: standardNumber('DECIMAL', 'DOUBLE'),
  text: (length) => varcharUpTo(CLOB - 1, length > 0 ? 'TEXT' : 'VARCHAR')(length),
};

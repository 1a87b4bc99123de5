import { CLOB, quotedText, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  time: () => 'DATETIME',
  boolean: 'CHAR(1)',
  key: 'INTEGER',
  number: ({ length, precision }) => (precision !== 0 || length < 0 || length > 18 ? 'NUMERIC' : 'INTEGER'),
  text: (length) => (length >= CLOB ? 'BLOB' : 'TEXT'),
  binary: 'BLOB',
  textLiteral: quotedText,
  binaryLiteral: (hex) => `x'${hex}'`,
  truncate: 'DELETE FROM',
};

import { CLOB, quotedText, withBackslashEscapes, setDataType, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  time: () => 'TIMESTAMP',
  boolean: 'BOOLEAN',
  key: 'BIGSERIAL',
  number({ length, precision }) {
    if (length < 1) return 'DOUBLE PRECISION';
    if (precision > 0 || length > 18) return `NUMERIC(${length + Math.max(precision, 0)}, ${Math.max(precision, 0)})`;
    if (length > 9) return 'BIGINT';
    return length < 5 ? 'SMALLINT' : 'INTEGER';
  },
  text: (length) => (length < 1 || length >= CLOB ? 'TEXT' : `VARCHAR(${length})`),
  binary: 'BYTEA',
  textLiteral: (text) => `E${quotedText(withBackslashEscapes(text))}`,
  binaryLiteral: (hex) => `decode('${hex}', 'hex')`,
  definitions: { anyDecimal: 'NUMERIC', changeType: setDataType },
};

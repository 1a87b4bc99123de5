import { CLOB, withBackslashEscapes, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  time: () => 'DATETIME',
  boolean: 'BOOLEAN',
  key: 'BIGINT NOT NULL',
  number({ length, precision }) {
    if (precision === 0 && length > 18) return `DECIMAL(${length})`;
    if (precision === 0) return length > 9 ? 'BIGINT' : 'INT';
    return length > 15 ? `DECIMAL(${length}${precision > 0 ? `, ${precision}` : ''})` : 'DOUBLE';
  },
  text(length) {
    if (length < 1) return 'TINYTEXT';
    if (length === 1) return 'CHAR(1)';
    if (length < 256) return `VARCHAR(${length})`;
    if (length < 2 ** 16) return 'TEXT';
    return length < 2 ** 24 && length !== CLOB ? 'MEDIUMTEXT' : 'LONGTEXT';
  },
  binary: 'LONGBLOB',
  textLiteral: (text) => `'${withBackslashEscapes(text).replaceAll("'", "\\'")}'`,
  binaryLiteral: (hex) => `x'${hex}'`,
};

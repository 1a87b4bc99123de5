import { CLOB, withBackslashEscapes, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  time: () => 'DATETIME',
  boolean: 'BOOLEAN',
  key: 'BIGINT NOT NULL',
  number({ length, precision }) {
    if (precision === 0) return length > 18 ? `DECIMAL(${length})` : length > 9 ? 'BIGINT' : 'INT';
    return length > 15 ? `DECIMAL(${length}${precision > 0 ? `, ${precision}` : ''})` : 'DOUBLE';
  },
  text(length) {
    if (length < 256) return length < 1 ? 'TINYTEXT' : length === 1 ? 'CHAR(1)' : `VARCHAR(${length})`;
    return length < 2 ** 16 ? 'TEXT' : length < 2 ** 24 && length !== CLOB ? 'MEDIUMTEXT' : 'LONGTEXT';
  },
  binary: 'LONGBLOB',
  textLiteral: (text) => `'${withBackslashEscapes(text).replaceAll("'", "\\'")}'`,
  binaryLiteral: (hex) => `x'${hex}'`,
};

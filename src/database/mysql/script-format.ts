import { CLOB, withBackslashEscapes, type ScriptFormat } from '../sql/script-format.js';

/** InnoDB's keys have at most 3072 bytes. This leaves room for numbers, at four bytes for a character. */
const INDEX_CHARACTERS = 700;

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
  definitions: {
    anyText: 'LONGTEXT',
    anyDecimal: 'DECIMAL(65, 30)',
    decimal: (length, precision) => `DECIMAL(${Math.min(Math.max(length, precision), 65)}, ${Math.min(precision, 30)})`,
    date: 'DATETIME(3)',
    timestamp: 'DATETIME(6)',
    counter: 'BIGINT NOT NULL AUTO_INCREMENT',
    // MODIFY drops whatever it does not repeat.
    changeType: (column, type, rest) => (rest === undefined ? undefined : `MODIFY ${column} ${type}${rest}`),
    indexPrefix({ type, length }, fields) {
      const isText = (each: string): boolean => each === 'String' || each === 'Binary';
      const most = Math.min(191, Math.floor(INDEX_CHARACTERS / fields.filter((each) => isText(each.type)).length));
      return isText(type) && (length < 1 || length > most) ? `(${most})` : '';
    },
  },
};

import { quotedText, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  time: (isTimestamp) => (isTimestamp ? 'TIMESTAMP' : 'DATE'),
  boolean: 'CHAR(1)',
  number({ type, length, precision }) {
    if (type === 'Integer') return 'INTEGER';
    return length > 0 ? `NUMBER(${length}${precision > 0 ? `, ${precision}` : ''})` : 'NUMBER';
  },
  text(length) {
    if (length > 2000) return 'CLOB';
    return length === 1 ? 'CHAR(1)' : `VARCHAR2(${length > 0 ? length : 2000})`;
  },
  binary: 'BLOB',
  textLiteral: (text) => quotedText(text).replace(/[\r\n]/g, (end) => `'||chr(${end.charCodeAt(0)})||'`),
  binaryLiteral: (hex) => `HEXTORAW('${hex}')`,
  date: { mask: 'yyyy/MM/dd HH:mm:ss', literal: (text) => `TO_DATE(${text}, 'YYYY/MM/DD HH24:MI:SS')` },
  definitions: {
    anyDecimal: 'NUMBER',
    date: 'TIMESTAMP(3)',
    timestamp: 'TIMESTAMP(9)',
    changeType: (column, type) => `MODIFY ${column} ${type}`,
  },
};

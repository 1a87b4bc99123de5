import { quotedText, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  time: () => 'DATETIME',
  boolean: 'BIT',
  key: 'BIGINT',
  number({ length, precision }) {
    if (precision === 0 && length > 18) return `DECIMAL(${length},0)`;
    if (precision === 0) return length > 9 ? 'BIGINT' : 'INT';
    return precision > 0 && length > 0 ? `DECIMAL(${length},${precision})` : 'FLOAT(53)';
  },
  text: (length) => (length >= 8000 ? 'TEXT' : `VARCHAR(${length > 0 ? length : 100})`),
  binary: 'VARBINARY(MAX)',
  textLiteral: (text) => (/^[ -~]*$/.test(text) ? '' : 'N') + quotedText(text),
  binaryLiteral: (hex) => `0x${hex}`,
  definitions: {
    anyText: 'NVARCHAR(MAX)',
    anyDecimal: 'DECIMAL(38,10)',
    date: 'DATETIME2(3)',
    timestamp: 'DATETIME2(7)',
    counter: 'BIGINT IDENTITY(0,1)',
  },
};

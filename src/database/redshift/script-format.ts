import { scriptFormat as postgres } from '../postgresql/script-format.js';
import { quotedText, varcharUpTo, withBackslashEscapes, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  ...postgres,
  key: 'BIGINT IDENTITY(0, 1)',
  // TEXT would hold only 256 bytes.
  text: varcharUpTo(65_535, 'VARCHAR(MAX)'),
  binary: 'VARBYTE',
  // There are no E'' strings, and a backslash is an escape in every string.
  textLiteral: (text) => quotedText(withBackslashEscapes(text)),
  binaryLiteral: (hex) => `FROM_HEX('${hex}')`,
  definitions: { anyDecimal: 'NUMERIC(38, 10)' },
};

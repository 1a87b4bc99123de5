import { UnsupportedError } from '../../values/errors.js';
import { quotedText, withBackslashEscapes, type ScriptFormat } from '../sql/script-format.js';

function refuse(): never {
  throw new UnsupportedError('Writing CREATE TABLE for ClickHouse', 'Its tables need an engine and a sort key.');
}

export const scriptFormat: ScriptFormat = {
  time: refuse,
  boolean: 'UInt8',
  number: refuse,
  text: refuse,
  binary: 'String',
  textLiteral: (text) => quotedText(withBackslashEscapes(text)),
  binaryLiteral: (hex) => `unhex('${hex}')`,
};

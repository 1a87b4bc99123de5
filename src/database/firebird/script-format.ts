import { standardFormat, standardNumber, varcharUpTo, type ScriptFormat } from '../sql/script-format.js';

export const scriptFormat: ScriptFormat = {
  ...standardFormat,
  key: 'BIGINT NOT NULL',
  number: standardNumber('DECIMAL', 'DOUBLE PRECISION'),
  text: (length) => varcharUpTo(32_719, 'BLOB SUB_TYPE TEXT')(length > 0 ? length : 8000),
  truncate: 'DELETE FROM',
};

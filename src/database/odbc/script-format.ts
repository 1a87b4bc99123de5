import { UnsupportedError } from '../../values/errors.js';
import { CLOB, standardFormat, standardNumber, varcharUpTo, type ScriptFormat } from '../sql/script-format.js';

const decimal: ScriptFormat['number'] = ({ length, precision }) =>
  length > 0 ? `DECIMAL(${length}${precision > 0 ? `, ${precision}` : ''})` : 'FLOAT';
const ibm = { boolean: 'CHAR(1)', text: varcharUpTo(32_672, 'CLOB') };

/** The column types that SQL file output and Get table names write for each of Kettle's types. */
const formats: Record<string, Partial<ScriptFormat> | undefined> = {
  GENERIC: { key: 'BIGSERIAL', truncate: 'DELETE FROM' },
  'AS/400': { ...ibm, number: decimal, truncate: 'DELETE FROM' },
  DB2: { ...ibm, number: (field) => (field.type === 'Integer' ? 'INTEGER' : decimal(field)), truncate: 'DELETE FROM' },
  INFORMIX: {
    time: () => 'DATETIME YEAR to FRACTION',
    key: 'SERIAL8',
    number: ({ length, precision }) => (length < 0 || precision > 0 || length > 9 ? 'FLOAT' : 'INTEGER'),
    text: (length) => (length < 32_768 ? varcharUpTo(255, 'LVARCHAR')(length) : 'TEXT'),
  },
  NETEZZA: { text: varcharUpTo(32_767, 'VARCHAR(32767)'), binary: 'VARBINARY(64000)' },
  SNOWFLAKEHV: { time: () => 'TIMESTAMP_LTZ', text: varcharUpTo(CLOB, 'VARCHAR'), binary: 'BINARY' },
  TERADATA: {
    boolean: 'CHAR(1)',
    number: standardNumber('DECIMAL', 'DOUBLE PRECISION'),
    text: (length) => varcharUpTo(64_000, 'CLOB')(length > 0 ? length : 64_000),
    binaryLiteral: (hex) => `'${hex}'XB`,
    truncate: 'DELETE FROM',
  },
  VERTICA: {
    number: ({ type }) => (type === 'Integer' ? 'INTEGER' : 'FLOAT'),
    text: varcharUpTo(CLOB, 'VARCHAR'),
    binary: 'VARBINARY',
  },
};

export function scriptFormatOf(type: string): ScriptFormat {
  const refuse = (): never => {
    throw new UnsupportedError(`Writing CREATE TABLE for a connection of the type ${type}`);
  };
  return { ...standardFormat, ...(formats[type] ?? { time: refuse, number: refuse, text: refuse }) };
}

import type { ConnectionDefinition } from '../document/connection.js';
import type { Field } from '../values/field.js';
import type { Dialect } from './dialect.js';
import { Names } from './names.js';

/** The length at which Kettle takes a string to have no limit. */
const CLOB = 9_999_999;

/** How a kind of database spells Kettle's column types and its literals in a script. */
interface Spelling {
  time(isTimestamp: boolean): string;
  boolean: string;
  key?: string;
  number(field: Field): string;
  text(length: number): string;
  binary: string;
  textLiteral(text: string): string;
  binaryLiteral(hex: string): string;
}

const quoted = (text: string): string => `'${text.replaceAll("'", "''")}'`;
const backslashed = (text: string): string =>
  text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');

const spellings: Record<string, Spelling> = {
  PostgreSQL: {
    time: () => 'TIMESTAMP',
    boolean: 'BOOLEAN',
    key: 'BIGSERIAL',
    number({ length, precision }) {
      if (length < 1) return 'DOUBLE PRECISION';
      if (precision > 0 || length > 18) return `NUMERIC(${length + Math.max(precision, 0)}, ${Math.max(precision, 0)})`;
      return length > 9 ? 'BIGINT' : length < 5 ? 'SMALLINT' : 'INTEGER';
    },
    text: (length) => (length < 1 || length >= CLOB ? 'TEXT' : `VARCHAR(${length})`),
    binary: 'BYTEA',
    textLiteral: (text) => `E${quoted(backslashed(text))}`,
    binaryLiteral: (hex) => `decode('${hex}', 'hex')`,
  },
  MySQL: {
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
    textLiteral: (text) => `'${backslashed(text).replaceAll("'", "\\'")}'`,
    binaryLiteral: (hex) => `x'${hex}'`,
  },
  SQLite: {
    time: () => 'DATETIME',
    boolean: 'CHAR(1)',
    key: 'INTEGER',
    number: ({ length, precision }) => (precision !== 0 || length < 0 || length > 18 ? 'NUMERIC' : 'INTEGER'),
    text: (length) => (length >= CLOB ? 'BLOB' : 'TEXT'),
    binary: 'BLOB',
    textLiteral: quoted,
    binaryLiteral: (hex) => `x'${hex}'`,
  },
  'SQL Server': {
    time: () => 'DATETIME',
    boolean: 'BIT',
    key: 'BIGINT',
    number({ length, precision }) {
      if (precision === 0) return length > 18 ? `DECIMAL(${length},0)` : length > 9 ? 'BIGINT' : 'INT';
      return precision > 0 && length > 0 ? `DECIMAL(${length},${precision})` : 'FLOAT(53)';
    },
    text: (length) => (length >= 8000 ? 'TEXT' : `VARCHAR(${length > 0 ? length : 100})`),
    binary: 'VARBINARY(MAX)',
    textLiteral: (text) => (/^[ -~]*$/.test(text) ? '' : 'N') + quoted(text),
    binaryLiteral: (hex) => `0x${hex}`,
  },
  Oracle: {
    time: (isTimestamp) => (isTimestamp ? 'TIMESTAMP' : 'DATE'),
    boolean: 'CHAR(1)',
    number({ type, length, precision }) {
      if (type === 'Integer') return 'INTEGER';
      return length > 0 ? `NUMBER(${length}${precision > 0 ? `, ${precision}` : ''})` : 'NUMBER';
    },
    text: (length) => (length > 2000 ? 'CLOB' : length === 1 ? 'CHAR(1)' : `VARCHAR2(${length > 0 ? length : 2000})`),
    binary: 'BLOB',
    textLiteral: (text) => quoted(text).replace(/[\r\n]/g, (end) => `'||chr(${end.charCodeAt(0)})||'`),
    binaryLiteral: (hex) => `HEXTORAW('${hex}')`,
  },
};

/** Writes SQL for someone else to run, so it needs no open connection. */
export class SqlWriter {
  readonly names: Names;
  readonly spelling: Spelling;

  constructor(
    readonly dialect: Dialect,
    private readonly connection: ConnectionDefinition,
  ) {
    this.names = new Names(dialect, connection.attributes);
    this.spelling = spellings[dialect.name];
  }

  createTable(
    table: string,
    fields: readonly Field[],
    primaryKey: readonly string[] = [],
    quote = (name: string): string => this.names.quote(name),
  ): string {
    const isKey = ({ name }: Field): boolean => primaryKey.length === 1 && primaryKey[0] === name;
    const lines = fields.map((each) => `${quote(each.name)} ${this.#typeOf(each, isKey(each))}`);
    if (primaryKey.length) lines.push(`PRIMARY KEY (${primaryKey.map(quote).join(', ')})`);
    return `CREATE TABLE ${table}\n(\n  ${lines.join('\n, ')}\n)\n;`;
  }

  #typeOf(field: Field, isKey: boolean): string {
    const { spelling } = this;
    const supports = (type: string): boolean => this.connection.attributes[`SUPPORTS_${type}_DATA_TYPE`] === 'Y';
    switch (field.type) {
      case 'Date':
      case 'Timestamp':
        return spelling.time(field.type === 'Timestamp' && supports('TIMESTAMP'));
      case 'Boolean':
        return supports('BOOLEAN') ? spelling.boolean : 'CHAR(1)';
      case 'Integer':
      case 'Number':
      case 'BigNumber':
        // An Integer has no decimals, whatever its precision says.
        return (
          (isKey && spelling.key) || spelling.number(field.type === 'Integer' ? { ...field, precision: 0 } : field)
        );
      case 'Binary':
        return spelling.binary;
      default:
        return spelling.text(field.length);
    }
  }
}

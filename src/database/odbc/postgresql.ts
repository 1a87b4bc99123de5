import { zoneNamed } from '../../values/zone.js';
import type { Options } from '../connection/address.js';
import type { SqlColumn } from '../encoding/columns.js';
import { textParameter, type Parameter, type ParameterType } from '../encoding/parameters.js';
import { partsOfInsert } from '../multi-row-insert.js';
import { plainTableSql, zoneSql } from '../postgresql/settings.js';
import { syntax } from '../postgresql/syntax.js';
import { collect, queryTexts } from '../raw-query.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { Statement } from '../statement.js';
import type { OdbcServer } from './server.js';
import { NARROW_IS_UTF8 } from './types.js';

/** The types that JDBC gives parameters. The server picks those of the others. */
const parameterTypes: Partial<Record<ParameterType, string>> = {
  text: 'varchar',
  integer: 'int8',
  double: 'float8',
  decimal: 'numeric',
  boolean: 'bool',
  binary: 'bytea',
};

const columns: Record<string, Partial<SqlColumn>> = {
  inet: { type: 'address' },
  text: { size: -1 },
  float4: { size: 8, scale: 8 },
};

const fill = placeholderFiller(syntax);

const typeOf = ({ type }: Parameter, options: Options): string | undefined =>
  type === 'text' && /^unspecified$/i.test(options.get('stringtype')) ? undefined : parameterTypes[type];

/** One parameter of each row, as the text of an array. */
function arrayOf(rows: readonly Statement[], index: number): Parameter {
  const elements = rows.map(({ parameters }) => {
    const { type, text } = (parameters as Parameter[])[index];
    if (text === null) return 'NULL';
    if (type === 'binary') return `"\\\\x${text}"`;
    return type === 'text' || type === 'untyped' ? `"${text.replace(/["\\]/g, '\\$&')}"` : text;
  });
  return textParameter(`{${elements.join()}}`);
}

/** The driver's work for each parameter takes longer than the server's, so each column is sent as one array. */
const insertOfMany: OdbcServer['insertOfMany'] = async (session, first, options) => {
  const parts = partsOfInsert(first);
  if (!parts || !(await queryTexts(session, plainTableSql, parts.table)).length) return undefined;
  const described = await collect(session, { sql: `SELECT ${parts.columns} FROM ${parts.table} WHERE 1 = 0` });
  const types = (first.parameters ?? []).map((each, i) => typeOf(each, options) ?? described.columns[i].typeName);
  if (
    !types.every((type) => /^(varchar|text|int[248]|float[48]|numeric|bool|bytea|date|time[a-z ]*)$/.test(type ?? ''))
  )
    return undefined;
  const arrays = types.map((type) => `unnest(?::text::${type}[])`);
  const sql = `INSERT INTO ${parts.table} (${parts.columns}) SELECT ${arrays.join(', ')}`;
  return (rows) => ({ sql, parameters: types.map((_, index) => arrayOf(rows, index)) });
};

/** PostgreSQL, through psqlODBC. */
export const postgresql: OdbcServer = {
  name: /^PostgreSQL/i,
  types: ['POSTGRESQL', 'GREENPLUM', 'KINGBASEES'],
  load: () => import('../postgresql/index.js'),
  keywords: {
    UseDeclareFetch: '1',
    Fetch: '5000',
    BoolsAsChar: '0',
    UnknownSizes: '1',
    ByteaAsLongVarBinary: '1',
    LFConversion: '0',
    // The driver must not set savepoints of its own, or roll back by itself.
    Protocol: '7.4-0',
  },
  settings: () => [zoneSql(zoneNamed().id)],
  idSql: 'SELECT pg_backend_pid()',
  returning: (sql, column) => `${sql} RETURNING ${column}`,
  withCasts: ({ sql, parameters = [] }, options) =>
    fill(sql, parameters.length, (i) => ['?', typeOf(parameters[i], options)].filter(Boolean).join('::')),
  insertOfMany,
  sendsTimesAsText: true,
  reading: { isUtf8: NARROW_IS_UTF8, usesBlocks: true, capitalizesUuids: true },
  avoidsArrays: true,
  column: ({ typeName }) => columns[typeName],
};

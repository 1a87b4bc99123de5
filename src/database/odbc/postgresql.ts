import { zoneNamed } from '../../values/zone.js';
import type { Options } from '../connection/address.js';
import type { SqlColumn } from '../encoding/columns.js';
import { PostgresBatch, typeNames } from '../postgresql/batch/index.js';
import { lookalikeOf } from '../postgresql/lookalikes.js';
import { zoneSql } from '../postgresql/settings.js';
import { syntax } from '../postgresql/syntax.js';
import { parameterOids } from '../postgresql/types.js';
import { queryTexts } from '../raw-query.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { OdbcServer } from './server.js';
import { NARROW_IS_UTF8 } from './types.js';

const columns: Record<string, Partial<SqlColumn>> = {
  inet: { type: 'address' },
  text: { size: -1 },
  float4: { size: 8, scale: 8 },
};

const fill = placeholderFiller(syntax);

const sendsUntypedText = (options: Options): boolean => /^unspecified$/i.test(options.get('stringtype'));

/** Gives each parameter the type that JDBC would. The server picks those of the others. */
const withCasts: OdbcServer['withCasts'] = ({ sql, parameters = [] }, options) =>
  fill(sql, parameters.length, (i) => {
    const { type } = parameters[i];
    return typeNames[type] && !(type === 'text' && sendsUntypedText(options)) ? `?::${typeNames[type]}` : '?';
  });

/** Batches are plain SQL with arrays as parameters, so all but COPY works through the driver. */
const batchOf: OdbcServer['batchOf'] = async (session, options) => {
  const [[version]] = await queryTexts(session, 'SELECT version()');
  if (await lookalikeOf(version)) return undefined;
  return new PostgresBatch({
    run: (statement, sink) => session.run(statement, sink),
    framing: session.framing,
    oids: { ...parameterOids, text: sendsUntypedText(options) ? 0 : parameterOids.text },
    majorVersion: parseInt(version.split(' ')[1]),
  });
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
  withCasts,
  batchOf,
  sendsTimesAsText: true,
  reading: { isUtf8: NARROW_IS_UTF8, usesBlocks: true, rewritesValues: true },
  avoidsArrays: true,
  column: ({ typeName }) => columns[typeName],
};

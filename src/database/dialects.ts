import type { ConnectionDefinition } from '../document/connection.js';
import { attempt, UnsupportedError } from '../values/errors.js';
import { verifyClickHouseOptions } from './clickhouse/options.js';
import { addressOf, type Address, type Options } from './connection/address.js';
import type { Dialect } from './dialect.js';
import { verifyFirebirdOptions } from './firebird/options.js';
import { verifyMysqlOptions } from './mysql/options.js';
import { verifyOracleOptions } from './oracle/options.js';
import { verifyPostgresOptions } from './postgresql/options.js';
import { verifySqlServerOptions } from './sqlserver/options.js';

type DialectName =
  | 'PostgreSQL'
  | 'Redshift'
  | 'MySQL'
  | 'SQLite'
  | 'SQL Server'
  | 'Oracle'
  | 'H2'
  | 'Firebird'
  | 'ClickHouse'
  | 'DuckDB'
  | 'ODBC';

interface DialectEntry {
  name: DialectName;
  /** Kettle's database types and the URL schemes, in lower case. */
  kinds: string[];
  /** Its driver, if that is an optional package. */
  packages?: string[];
  verify?(options: Options, address: Address): void;
  load(connection: ConnectionDefinition): Promise<{ default: Dialect }>;
}

const dialects: DialectEntry[] = [
  {
    name: 'PostgreSQL',
    kinds: ['postgresql', 'postgres', 'greenplum', 'opengauss', 'kingbasees', 'kingbase8'],
    verify: verifyPostgresOptions,
    load: () => import('./postgresql/index.js'),
  },
  {
    name: 'Redshift',
    kinds: ['redshift'],
    verify: verifyPostgresOptions,
    load: () => import('./redshift/dialect.js'),
  },
  {
    name: 'MySQL',
    kinds: ['mysql', 'mariadb', 'infobright', 'infinidb', 'oceanbase'],
    verify: verifyMysqlOptions,
    load: () => import('./mysql/index.js'),
  },
  { name: 'SQLite', kinds: ['sqlite'], load: () => import('./sqlite/index.js') },
  {
    name: 'SQL Server',
    kinds: ['sqlserver', 'mssql'],
    packages: ['tedious'],
    verify: verifySqlServerOptions,
    load: () => import('./sqlserver/index.js'),
  },
  {
    name: 'Oracle',
    kinds: ['oracle'],
    packages: ['oracledb'],
    verify: verifyOracleOptions,
    load: () => import('./oracle/index.js'),
  },
  { name: 'H2', kinds: ['h2'], load: () => import('./h2/index.js') },
  {
    name: 'Firebird',
    kinds: ['firebird', 'firebirdsql'],
    packages: ['node-firebird'],
    verify: verifyFirebirdOptions,
    load: () => import('./firebird/index.js'),
  },
  {
    name: 'ClickHouse',
    kinds: ['clickhouse', 'ch'],
    packages: ['@clickhouse/client'],
    verify: verifyClickHouseOptions,
    load: () => import('./clickhouse/index.js'),
  },
  { name: 'DuckDB', kinds: ['duckdb'], packages: ['@duckdb/node-api'], load: () => import('./duckdb/index.js') },
];

/** Every other database is reached through ODBC. */
const odbc: DialectEntry = {
  name: 'ODBC',
  kinds: [],
  packages: ['koffi'],
  load: async (connection) => ({ default: await (await import('./odbc/index.js')).odbcDialect(connection) }),
};

/** Kettle's types for what is no SQL database, or can be reached only from Java. */
const WITHOUT_ODBC = /^(mondrian|kettlethin|pdi|palo|sapr3|openerpdatabasemeta)$/;

function entryOf({ kind }: Address, { name, url }: ConnectionDefinition): DialectEntry {
  const entry = dialects.find(({ kinds }) => kinds.includes(kind));
  if (entry) return entry;
  if (kind && !WITHOUT_ODBC.test(kind) && /^(jdbc:|odbc:|$)/i.test(url)) return odbc;
  throw new UnsupportedError(`The database type "${kind.toUpperCase()}" of the connection "${name}"`);
}

const isUnknown = ({ url, type, access }: ConnectionDefinition): boolean =>
  url ? /^(jdbc:)?(\$\{|%%)/.test(url) : type === 'GENERIC' && !/^odbc$/i.test(access);

/** Gives undefined while the connection's URL is not known. */
function knownEntryOf(connection: ConnectionDefinition): DialectEntry | undefined {
  if (isUnknown(connection) || !(connection.url || connection.type)) return undefined;
  return entryOf(addressOf(connection), connection);
}

export const dialectNameOf = (connection: ConnectionDefinition): DialectName | undefined =>
  knownEntryOf(connection)?.name;

export const packagesOfConnection = (connection: ConnectionDefinition): string[] =>
  knownEntryOf(connection)?.packages ?? [];

/**
 * Throws unless the connection is to this kind of database. It is for the `verify` of a step that supports only one.
 */
export function requireDialect(connection: ConnectionDefinition, name: DialectName): void {
  if ((dialectNameOf(connection) ?? name) !== name)
    throw new Error(`The connection "${connection.name}" is not to ${name === 'MySQL' ? 'MySQL or MariaDB' : name}.`);
}

/** Says what the user must supply, if a connection names a database that only its JDBC driver could find. */
export function missingDataSource(connection: ConnectionDefinition): string | undefined {
  const { name, url } = connection;
  const dialect = attempt(() => knownEntryOf(connection))?.name;
  const advice = (way: string, example: string): string =>
    `The connection "${name}" is to ${addressOf(connection).kind.toUpperCase()}, which is reached through ${way}, and give --connection "${name}=${example}".`;
  if (dialect === 'H2' && !/^h2:\/\//i.test(url))
    return advice('its PostgreSQL server mode. Start H2 with -pg', 'h2://USER:PASSWORD@HOST:5435/DATABASE');
  if (dialect !== 'ODBC' || addressOf(connection).kind === 'odbc') return undefined;
  return advice('ODBC. Install its ODBC driver', 'odbc:DSN=SOURCE;UID=USER;PWD=PASSWORD');
}

export function verifyReachable(connection: ConnectionDefinition): void {
  const advice = missingDataSource(connection);
  if (advice) throw new Error(advice);
}

/** Refuses a connection that could never be opened. One whose URL is not known yet passes. */
export function verifyConnection(connection: ConnectionDefinition): ConnectionDefinition {
  const { name, type, access, attributes } = connection;
  // Kettle takes an access type that it does not know to mean Native. For MySQL and PostgreSQL, it does that with every
  // type but ODBC and JNDI.
  if (/^plugin( specific access method)?$/i.test(access) && !/^(MYSQL|POSTGRESQL)$/.test(type))
    throw new UnsupportedError(`${access} access of the connection "${name}"`);
  if (attributes.IS_CLUSTERED === 'Y') throw new UnsupportedError(`The clustered connection "${name}"`);
  if (isUnknown(connection)) return connection;
  const address = addressOf(connection);
  entryOf(address, connection).verify?.(address.options, address);
  return connection;
}

export async function dialectOf(connection: ConnectionDefinition): Promise<Dialect> {
  if (connection.type === 'GENERIC' && !/^\w+:/.test(connection.url) && addressOf(connection).kind !== 'odbc')
    throw new Error(`The connection "${connection.name}" has no URL.`);
  return (await entryOf(addressOf(verifyConnection(connection)), connection).load(connection)).default;
}

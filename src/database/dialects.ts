import type { ConnectionDefinition } from '../document/connection.js';
import { UnsupportedError } from '../values/errors.js';
import { addressOf, type Address, type Options } from './connection/address.js';
import type { Dialect } from './dialect.js';
import { verifyMysqlOptions } from './mysql/options.js';
import { verifyOracleOptions } from './oracle/options.js';
import { verifyPostgresOptions } from './postgresql/options.js';
import { verifySqlServerOptions } from './sqlserver/options.js';

type DialectName = 'PostgreSQL' | 'MySQL' | 'SQLite' | 'SQL Server' | 'Oracle';

interface DialectEntry {
  name: DialectName;
  /** Kettle's database types and the URL schemes, in lower case. */
  kinds: string[];
  /** Its driver, if that is an optional package. */
  packages?: string[];
  verify?(options: Options, address: Address): void;
  load(): Promise<{ default: Dialect }>;
}

const dialects: DialectEntry[] = [
  {
    name: 'PostgreSQL',
    kinds: ['postgresql', 'postgres', 'redshift', 'greenplum'],
    verify: verifyPostgresOptions,
    load: () => import('./postgresql/index.js'),
  },
  { name: 'MySQL', kinds: ['mysql', 'mariadb'], verify: verifyMysqlOptions, load: () => import('./mysql/index.js') },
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
];

function entryOf({ kind }: Address, { name }: ConnectionDefinition): DialectEntry {
  const entry = dialects.find(({ kinds }) => kinds.includes(kind));
  if (entry) return entry;
  const advice = 'PostgreSQL, Redshift, Greenplum, MySQL, MariaDB, SQLite, SQL Server and Oracle are.';
  throw new UnsupportedError(`The database type "${kind.toUpperCase()}" of the connection "${name}"`, advice);
}

const isUnknown = ({ url, type }: ConnectionDefinition): boolean =>
  url ? /^(jdbc:)?(\$\{|%%)/.test(url) : type === 'GENERIC';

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

/** Refuses a connection that could never be opened. One whose URL is not known yet passes. */
export function verifyConnection(connection: ConnectionDefinition): ConnectionDefinition {
  const { name, type, access, url, attributes } = connection;
  // Kettle takes an access type that it does not know to mean Native. For MySQL and PostgreSQL, it does that with every
  // type but ODBC and JNDI.
  const refused = /^(MYSQL|POSTGRESQL)$/.test(type) ? /^odbc$/i : /^(odbc|oci|plugin( specific access method)?)$/i;
  if (refused.test(access)) throw new UnsupportedError(`${access} access of the connection "${name}"`);
  if (attributes.IS_CLUSTERED === 'Y') throw new UnsupportedError(`The clustered connection "${name}"`);
  if (isUnknown(connection)) return connection;
  if (/^jdbc:oracle:(?!thin:)/i.test(url)) throw new UnsupportedError(`OCI access of the connection "${name}"`);
  const address = addressOf(connection);
  entryOf(address, connection).verify?.(address.options, address);
  return connection;
}

export async function dialectOf(connection: ConnectionDefinition): Promise<Dialect> {
  if (connection.type === 'GENERIC' && !/^\w+:/.test(connection.url))
    throw new Error(`The connection "${connection.name}" has no URL.`);
  return (await entryOf(addressOf(verifyConnection(connection)), connection).load()).default;
}

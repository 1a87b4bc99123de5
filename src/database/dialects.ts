import type { ConnectionDefinition } from '../model/connection.js';
import { UnsupportedError } from '../model/errors.js';
import { addressOf, type Address, type Options } from './address.js';
import type { Dialect } from './dialect.js';
import { verifyMysqlOptions } from './mysql/options.js';
import { verifyOracleOptions } from './oracle/options.js';
import { verifyPostgresOptions } from './postgresql/options.js';
import { verifySqlServerOptions } from './sqlserver/options.js';

interface Listing {
  /** Kettle's database types and the URL schemes, in lower case. */
  kinds: string[];
  verify?(options: Options, address: Address): void;
  load(): Promise<{ default: Dialect }>;
}

const listings: Listing[] = [
  {
    kinds: ['postgresql', 'postgres', 'redshift', 'greenplum'],
    verify: verifyPostgresOptions,
    load: () => import('./postgresql/index.js'),
  },
  { kinds: ['mysql', 'mariadb'], verify: verifyMysqlOptions, load: () => import('./mysql/index.js') },
  { kinds: ['sqlite'], load: () => import('./sqlite/index.js') },
  { kinds: ['sqlserver', 'mssql'], verify: verifySqlServerOptions, load: () => import('./sqlserver/index.js') },
  { kinds: ['oracle'], verify: verifyOracleOptions, load: () => import('./oracle/index.js') },
];

function listingOf({ kind }: Address, { name }: ConnectionDefinition): Listing {
  const listing = listings.find(({ kinds }) => kinds.includes(kind));
  if (listing) return listing;
  const advice = 'PostgreSQL, Redshift, Greenplum, MySQL, MariaDB, SQLite, SQL Server and Oracle are.';
  throw new UnsupportedError(`The database type "${kind.toUpperCase()}" of the connection "${name}"`, advice);
}

/** Refuses a connection that could never be opened. One whose URL is not known yet passes. */
export function verifyConnection(connection: ConnectionDefinition): ConnectionDefinition {
  const { name, type, access, url, attributes } = connection;
  if (!/^(native|jndi|)$/i.test(access)) throw new UnsupportedError(`${access} access of the connection "${name}"`);
  if (attributes.IS_CLUSTERED === 'Y') throw new UnsupportedError(`The clustered connection "${name}"`);
  if (url ? /^(jdbc:)?(\$\{|%%)/.test(url) : type === 'GENERIC') return connection;
  if (/^jdbc:oracle:(?!thin:)/i.test(url)) throw new UnsupportedError(`OCI access of the connection "${name}"`);
  const address = addressOf(connection);
  listingOf(address, connection).verify?.(address.options, address);
  return connection;
}

export async function dialectOf(connection: ConnectionDefinition): Promise<Dialect> {
  if (connection.type === 'GENERIC' && !/^\w+:/.test(connection.url))
    throw new Error(`The connection "${connection.name}" has no URL.`);
  return (await listingOf(addressOf(verifyConnection(connection)), connection).load()).default;
}

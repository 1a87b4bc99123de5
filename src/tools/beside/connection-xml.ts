// Connections as Kettle reads them from a file.
import { addressOf } from '../../database/connection/address.js';
import { dialectNameOf } from '../../database/dialects.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import { element, type XmlNode } from '../../document/xml.js';
import { encryptPassword } from '../../project/secrets.js';
import { attempt } from '../../values/errors.js';
import type { DatabaseType } from '../test/set-up-script.js';

const types: Partial<Record<string, DatabaseType>> = { PostgreSQL: 'postgresql', MySQL: 'mysql', SQLite: 'sqlite' };
const defaultPorts = { postgresql: 5432, mysql: 3306, sqlite: -1 };
const drivers = { postgresql: 'org.postgresql.Driver', mysql: 'com.mysql.jdbc.Driver', sqlite: 'org.sqlite.JDBC' };
const readOnlySql = {
  postgresql: 'SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY',
  mysql: 'SET SESSION TRANSACTION READ ONLY',
  sqlite: '',
};

/** The attributes that could lead to another server, or that only fit the original one. */
const LOCATING_ATTRIBUTE =
  /^(PORT_NUMBER|CUSTOM_URL|IS_CLUSTERED|CLUSTER_|EXTRA_OPTION_\w+\..*(host|port$|dbname|user$|password|ssl|socket))/i;

export const databaseTypeOf = (connection: ConnectionDefinition): DatabaseType | undefined =>
  types[attempt(() => dialectNameOf(connection)) ?? ''];

/** Where a database is and how to log in, as the fields of a connection have it. */
export type Login = Record<'host' | 'port' | 'database' | 'user' | 'password', string>;

export function loginOf(connection: ConnectionDefinition, type: DatabaseType): Login {
  const { host, port, database, user, password } = addressOf(connection);
  // Kettle pastes the name of the database into a URL, so options can follow it.
  const options = /\?.*/s.exec(connection.url)?.[0] ?? '';
  return {
    host,
    port: String(port || defaultPorts[type]),
    database: database + options,
    user,
    password: password && encryptPassword(password),
  };
}

/** Equal for two connections to the same database, as far as their addresses show. */
export function identityOf(connection: ConnectionDefinition): string {
  const type = databaseTypeOf(connection);
  if (!type) return connection.name;
  const { host, port, database } = loginOf(connection, type);
  return [type, host.toLowerCase().replace(/^(127\.0\.0\.1|::1)$/, 'localhost'), port, database.split('?')[0]].join(
    ' ',
  );
}

/** The connection with another login. It keeps its type where it can, because Kettle's SQL depends on that. */
export function withLogin(connection: ConnectionDefinition, type: DatabaseType, login: Login): ConnectionDefinition {
  const original = connection.originalType ?? connection.type;
  const fits = databaseTypeOf({ ...connection, type: original, url: '' }) === type;
  const kept = Object.entries(connection.attributes).filter(([code]) => !LOCATING_ATTRIBUTE.test(code));
  const attributes = Object.fromEntries(kept);
  // A schema of MySQL is a database, so a preferred one would lead back to the database that the file names.
  if (type === 'mysql') delete attributes.PREFERRED_SCHEMA_NAME;
  const changed = { ...connection, ...login, access: 'Native', attributes, url: '' };
  if (original !== 'GENERIC') return { ...changed, type: fits ? original : type.toUpperCase() };

  const server = type === 'sqlite' ? '' : `//${login.host}:${login.port}/`;
  attributes.CUSTOM_URL = `jdbc:${type}:${server}${login.database}`;
  if (connection.originalType || !attributes.CUSTOM_DRIVER_CLASS) attributes.CUSTOM_DRIVER_CLASS = drivers[type];
  return changed;
}

/** Has the server refuse writes, where it can. */
export function madeReadOnly(connection: ConnectionDefinition, type: DatabaseType | undefined): ConnectionDefinition {
  const statements = [connection.attributes.SQL_CONNECT, type && readOnlySql[type]].filter(Boolean);
  return { ...connection, attributes: { ...connection.attributes, SQL_CONNECT: statements.join('\n;\n') } };
}

export function connectionXml({ name, type, access, host, port, database, ...rest }: ConnectionDefinition): XmlNode {
  const { user, password, attributes } = rest;
  const texts = { name, server: host, type, access, database, port, username: user, password };
  return element('connection', [
    ...Object.entries(texts).map(([tag, text]) => element(tag, text)),
    element(
      'attributes',
      Object.entries(attributes).map(([code, value]) =>
        element('attribute', [element('code', code), element('attribute', value)]),
      ),
    ),
  ]);
}

import type { ConnectionDefinition } from '../../document/connection.js';
import { UnsupportedError } from '../../values/errors.js';
import { running } from '../host/context.js';
import { defineClass } from '../jdk/types.js';

export class DatabaseMeta {
  constructor(readonly definition: ConnectionDefinition) {}
}

declare module '../jdk/signatures.js' {
  interface Held {
    DatabaseMeta: DatabaseMeta;
  }
}

const schemes: Partial<Record<string, string>> = {
  POSTGRESQL: 'postgresql',
  GREENPLUM: 'postgresql',
  REDSHIFT: 'redshift',
  MYSQL: 'mysql',
  MARIADB: 'mariadb',
  MSSQL: 'jtds:sqlserver',
  H2: 'h2:tcp',
};

function jdbcUrl({ type, access, host, port, database, url, attributes }: ConnectionDefinition): string {
  // For H2, Kettle treats every access type except the native one as ODBC.
  if (access === 'ODBC' || (type === 'H2' && access === 'JNDI')) return `jdbc:odbc:${database}`;
  if (url || type === 'SQLITE') return url || `jdbc:sqlite:${database}`;
  if (type === 'H2' && (!host || database.startsWith('mem:'))) return `jdbc:h2:${database}`;
  if (type === 'ORACLE') {
    const separator = /^[/:]/.test(database) ? '' : ':';
    return `jdbc:oracle:thin:@${host ? `${host}:${port}${separator}` : ''}${database}`;
  }
  if (type === 'MSSQLNATIVE') {
    const security = `integratedSecurity=${attributes.MSSQLUseIntegratedSecurity ?? 'false'}`;
    return `jdbc:sqlserver://${host}${Number(port) > 0 ? `:${port}` : ''};databaseName=${database};${security}`;
  }
  if (type === 'GENERIC') return '';
  if (!schemes[type]) throw new UnsupportedError(`The URL of a connection of type ${type}`);
  return `jdbc:${schemes[type]}://${host}${port && `:${port}`}/${database}`;
}

defineClass(
  'DatabaseMeta',
  'org.pentaho.di.core.database.DatabaseMeta',
  { heldBy: DatabaseMeta },
  {
    'String getName()': ({ definition }) => definition.name,
    'String getPluginId()': ({ definition }) => definition.type,
    'String getHostname()': ({ definition }) => definition.host || null,
    'String getDatabasePortNumberString()': ({ definition }) => definition.port || null,
    'String getDatabaseName()': ({ definition }) => definition.database || null,
    'String getUsername()': ({ definition }) => definition.user || null,
    'String getPassword()': ({ definition }) => definition.password || null,
    'String quoteField(String?)': ({ definition }, name) =>
      name ? running.context.run.ask('quoteName', definition.name, name) : null,
    'String getQuotedSchemaTableCombination(String?,String)': ({ definition }, schema, table) =>
      running.context.run.ask('quoteTable', definition.name, schema ?? '', table),
    'String getURL()': ({ definition }) => jdbcUrl(definition),
  },
);

import { repointed, type ConnectionDefinition } from '../../document/connection.js';
import { UnsupportedError } from '../../values/errors.js';
import type { ConnectionChoice } from '../host/database-services.js';
import { asKettle, callDatabase } from '../jdk/sql/connection.js';
import type { Cell } from '../jdk/sql/values.js';
import { defineClass } from '../jdk/types.js';
import type { ValueMeta } from './rows.js';
import { toJava } from './values.js';

export class DatabaseMeta {
  constructor(
    readonly definition: ConnectionDefinition,
    readonly choice: ConnectionChoice = definition.name,
  ) {}

  quoteName(name: string): string {
    return asKettle(() => callDatabase((services) => services.ask('quoteName', this.choice, name)));
  }

  quoteTable(schema: string | null, table: string): string {
    return asKettle(() => callDatabase((services) => services.ask('quoteTable', this.choice, schema ?? '', table)));
  }
}

/** A value of a result, as the Java object that Kettle holds for a field. */
export function cellAs(meta: ValueMeta, cell: Cell): unknown {
  const { type } = meta.field;
  return type === 'String' ? cell.text : toJava(meta.valueOf(toJava(cell.value, cell.type)), type);
}

/** Code may name a type by its description in Spoon. */
const typesByDescription: Partial<Record<string, string>> = {
  'MS SQL SERVER': 'MSSQL',
  'MS SQL SERVER (NATIVE)': 'MSSQLNATIVE',
};

function described(...given: (string | null)[]): DatabaseMeta {
  const [name, written, access, host, database, port, user, password] = given.map((each) => each ?? '');
  const type = typesByDescription[written.toUpperCase()] ?? written.toUpperCase();
  const definition = { ...repointed(name, ''), type, access, host, database, port, user, password };
  return new DatabaseMeta(definition, definition);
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
    'new(String,String,String?,String?,String?,String?,String?,String?)': described,
    'String getName()': ({ definition }) => definition.name,
    'String getPluginId()': ({ definition }) => definition.type,
    'String getHostname()': ({ definition }) => definition.host || null,
    'String getDatabasePortNumberString()': ({ definition }) => definition.port || null,
    'String getDatabaseName()': ({ definition }) => definition.database || null,
    'String getUsername()': ({ definition }) => definition.user || null,
    'String getPassword()': ({ definition }) => definition.password || null,
    'String quoteField(String?)': (self, name) => (name ? self.quoteName(name) : null),
    'String getQuotedSchemaTableCombination(String?,String)': (self, schema, table) => self.quoteTable(schema, table),
    'Object getValueFromResultSet(ResultSet,ValueMeta,int)': (_, result, meta, index) =>
      asKettle(() => cellAs(meta, result.cell(index + 1))),
    'String getURL()': ({ definition }) => jdbcUrl(definition),
  },
);

// The settings that belong to no type of step: those of a file, a connection, a note, and those that every step has.
import type { FileKind, Schema } from '../../../document/settings.js';
import {
  choice,
  connection,
  expanded,
  fieldName,
  flag,
  group,
  integer,
  list,
  newField,
  path,
  secret,
  text,
  usedIf,
} from '../../../document/settings.js';

const logTable = (tag: string, label: string): Schema[string] =>
  group(
    tag,
    {
      connection: connection('connection', { label: 'Log connection' }),
      schema: expanded('schema', { label: 'Log table schema' }),
      table: expanded('table', { label: 'Log table name' }),
    },
    { label },
  );

const described = {
  name: text('name', { label: 'Name' }),
  description: text('description', { label: 'Description' }),
  parameters: list(
    'parameters/parameter',
    {
      name: text('name', { label: 'Parameter' }),
      defaultValue: text('default_value', { label: 'Default value' }),
      description: text('description', { label: 'Description' }),
    },
    { label: 'Parameters' },
  ),
  extended: text('extended_description', { label: 'Extended description', language: 'text' }),
  shared: path('shared_objects_file', { label: 'Shared objects file' }),
};

/** A transformation's are in its `<info>`. */
export const fileSettings: Record<FileKind, Schema> = {
  transformation: {
    ...described,
    rowSetSize: integer('size_rowset', { label: 'Nr of rows in rowset', default: 10_000 }),
    isTransactional: flag('unique_connections', { label: 'Make the transformation database transactional' }),
    log: logTable('log/trans-log-table', 'Transformation log table'),
    stepLog: logTable('log/step-log-table', 'Step log table'),
  },
  job: {
    ...described,
    passesBatchId: flag('pass_batchid', { label: 'Pass batch ID' }),
    log: logTable('job-log-table', 'Job log table'),
    entryLog: logTable('jobentry-log-table', 'Job entry log table'),
  },
};

const DATABASE_TYPES = {
  POSTGRESQL: 'PostgreSQL',
  MYSQL: 'MySQL',
  MARIADB: 'MariaDB',
  SQLITE: 'SQLite',
  MSSQLNATIVE: 'MS SQL Server (Native)',
  MSSQL: 'MS SQL Server',
  ORACLE: 'Oracle',
  REDSHIFT: 'Redshift',
  GREENPLUM: 'Greenplum',
  H2: 'H2',
  FIREBIRD: 'Firebird SQL',
  GENERIC: 'Generic database',
};

const hasServer = ({ type, access }: { type: string; access: string }): boolean =>
  access === 'Native' && type !== 'SQLITE' && type !== 'GENERIC';

export const connectionSettings: Schema = {
  type: {
    ...text('type', { label: 'Connection type', choiceLabels: DATABASE_TYPES }),
    kind: 'choice',
    choices: Object.keys(DATABASE_TYPES),
  },
  access: choice('access', ['Native', 'JNDI', 'ODBC', 'OCI', 'Plugin'], { label: 'Access' }),
  host: usedIf(hasServer, expanded('server', { label: 'Host name' })),
  port: usedIf(hasServer, expanded('port', { label: 'Port number' })),
  database: expanded('database', { label: 'Database name' }),
  user: expanded('username', { label: 'User name' }),
  password: secret('password', {
    label: 'Password',
    about: 'Anyone can decode a password in a file. A variable is safer.',
  }),
  attributes: list(
    'attributes/attribute',
    { code: text('code', { label: 'Option' }), value: expanded('attribute', { label: 'Value' }) },
    {
      label: 'Options',
      about: "A generic database has its URL in CUSTOM_URL. A driver's option is written as EXTRA_OPTION_MYSQL.useSSL.",
    },
  ),
};

export const noteSettings: Schema = { note: text('note', { label: 'Note', language: 'text' }) };

export const dataMovement = {
  ...choice('distribute', ['Y', 'N'], {
    label: 'Data movement',
    about: 'How rows are shared among several next steps.',
  }),
  choiceLabels: { Y: 'Round-robin', N: 'Copy data to next steps' },
};

const description = text('description', { label: 'Description', language: 'text' });
const isPartitioned = ({ method }: { method: string }): boolean => method !== 'none';

export const stepOptions: Schema = {
  copies: expanded('copies', { label: 'Number of copies', default: '1' }),
  dataMovement,
  partitioning: group('partitioning', {
    method: choice('method', ['none', 'ModPartitioner', 'Mirror'], {
      label: 'Partitioning',
      choiceLabels: { none: 'None', ModPartitioner: 'Remainder of division', Mirror: 'Mirror to all partitions' },
    }),
    schema: usedIf(isPartitioned, text('schema_name', { label: 'Partition schema' })),
    field: usedIf(isPartitioned, fieldName('field_name', { label: 'Partitioning field' })),
  }),
  description,
};

export const entryOptions: Schema = {
  parallel: flag('parallel', { label: 'Run next entries in parallel' }),
  description,
};

export const errorHandlingSettings: Schema = {
  isEnabled: flag('is_enabled', { label: 'Enable the error handling' }),
  target: { ...text('target_step', { label: 'Target step' }), kind: 'target step' },
  count: newField('nr_valuename', { label: 'Nr of errors field name' }),
  descriptions: newField('descriptions_valuename', { label: 'Error descriptions field name' }),
  fields: newField('fields_valuename', { label: 'Error fields field name' }),
  codes: newField('codes_valuename', { label: 'Error codes field name' }),
  maxErrors: expanded('max_errors', { label: 'Max nr errors allowed' }),
  maxPercent: expanded('max_pct_errors', { label: 'Max % errors allowed' }),
  minRows: expanded('min_pct_rows', { label: 'Min nr of rows to read before doing % evaluation' }),
};

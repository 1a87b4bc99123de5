import type { ConnectionDefinition } from '../../document/connection.js';
import { UnsupportedError } from '../../values/errors.js';
import { running, type Context, type Level } from '../context.js';
import { textOf } from '../jdk/objects.js';
import { defineClass, typeNamed, type JavaType } from '../jdk/types.js';
import { Slave } from './slave-server.js';

/** A step, entry, transformation or job. To users' code it is mostly a set of variables and a log. */
export class Space {
  constructor(
    readonly context: Context,
    readonly depth: number,
    private readonly id: string,
  ) {}

  get javaType(): JavaType {
    return typeNamed(this.id);
  }

  get about(): { name: string; file: string } {
    return (
      (this.depth ? this.context.run.ask('runAt', this.depth) : undefined) ?? { name: this.context.name, file: '' }
    );
  }

  /** Returns the run that started this one, or null if there is none of the given kind. */
  parent(kind?: 'job' | 'transformation'): Space | null {
    const parent = this.context.run.ask('runAt', this.depth + 1);
    return parent && parent.kind === (kind ?? parent.kind) ? new Space(this.context, this.depth + 1, 'Run') : null;
  }

  get(name: string, fallback: string | null = null): string | null {
    return this.context.variablesAt(this.depth).get(name) ?? fallback;
  }

  toString(): string {
    return this.about.name;
  }
}

export class Connection {
  constructor(readonly definition: ConnectionDefinition) {}
}

declare module '../jdk/signatures.js' {
  interface Held {
    LogChannel: Space;
    VariableSpace: Space;
    Run: Space;
    JobEntry: Space;
    DatabaseMeta: Connection;
  }
}

const levels: Level[] = ['Error', 'Minimal', 'Basic', 'Detailed', 'Debug', 'Rowlevel'];

function message(text: string | null, values: unknown[]): string {
  const filled = textOf(text).replace(/\{(\d+)}/g, (whole, place: string) =>
    Number(place) < values.length ? textOf(values[Number(place)]) : whole,
  );
  return values[0] instanceof Error ? `${filled}\n${values[0].message}` : filled;
}

defineClass(
  'LogChannel',
  'org.pentaho.di.core.logging.LogChannelInterface',
  {},
  {
    ...(Object.fromEntries(
      levels.flatMap((level): [string, unknown][] => [
        [
          `void log${level}(String?,Object...)`,
          ({ context }: Space, text: string, values: unknown[]) => context.log(level, message(text, values)),
        ],
        [`boolean is${level.replace('level', 'Level')}()`, ({ context }: Space) => context.levels.includes(level)],
      ]),
    ) as object),
  },
);

defineClass(
  'VariableSpace',
  'org.pentaho.di.core.variables.VariableSpace',
  { parents: ['LogChannel'] },
  {
    'String getVariable(String,String?=)': (self, name, fallback) => self.get(name, fallback),
    'String getParameterValue(String)': (self, name) => self.get(name),
    'void setVariable(String,String?)': (self, name, value) =>
      self.context.setVariable([self.depth, self.depth], name, value ?? undefined),
    'String environmentSubstitute(String?)': (self, text) => text && self.context.variablesAt(self.depth).expand(text),
    'String[] listVariables()': (self) =>
      self.context
        .variablesAt(self.depth)
        .entries()
        .map(([name]) => name),
    'VariableSpace getParentVariableSpace()': (self) => self.parent(),
    'LogChannel getLogChannel()': (self) => self,
  },
);

// One object serves as both a run and its definition.
const runNames = ['job.Job', 'job.JobMeta', 'trans.Trans', 'trans.TransMeta'].map((name) => `org.pentaho.di.${name}`);

defineClass(
  'Run',
  runNames,
  { parents: ['VariableSpace'] },
  {
    'String getName|getJobname()': (self) => self.about.name,
    'String getFilename()': (self) => self.about.file,
    'Run getJobMeta|getTransMeta()': (self) => self,
    'Run getParentJob()': (self) => self.parent('job'),
    'Run getParentTrans()': (self) => self.parent('transformation'),
    'SlaveServer findSlaveServer(String?)'({ context, depth }, name) {
      const server = name && context.run.ask('slaveServer', depth, name);
      return server ? new Slave(server) : null;
    },
    'DatabaseMeta findDatabase(String)'(_, name) {
      const definition = running.context.run.ask('connection', name);
      return definition ? new Connection(definition) : null;
    },
  },
);

defineClass(
  'JobEntry',
  'org.pentaho.di.job.entries.eval.JobEntryEval',
  { parents: ['VariableSpace'] },
  {
    'String getName()': (self) => self.context.name,
    'Run getParentJob()': (self) => self.parent(),
  },
);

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
  { heldBy: Connection },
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

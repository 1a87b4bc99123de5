import { running, type Context } from '../host/context.js';
import type { Level } from '../host/services.js';
import { textOf } from '../jdk/objects.js';
import { defineClass, typeNamed, type JavaType } from '../jdk/types.js';
import { DatabaseMeta } from './database-meta.js';
import { Slave } from './slave-server.js';

/** A step, entry, transformation or job. To users' code it is mostly a set of variables and a log. */
export class VariableSpace {
  constructor(
    readonly context: Context,
    readonly depth: number,
    private readonly id: string,
  ) {}

  get javaType(): JavaType {
    return typeNamed(this.id);
  }

  get identity(): { name: string; file: string } {
    return (
      (this.depth ? this.context.run.ask('runAt', this.depth) : undefined) ?? { name: this.context.name, file: '' }
    );
  }

  /** Returns the run that started this one, or null if there is none of the given kind. */
  parent(kind?: 'job' | 'transformation'): VariableSpace | null {
    const parent = this.context.run.ask('runAt', this.depth + 1);
    return parent && parent.kind === (kind ?? parent.kind)
      ? new VariableSpace(this.context, this.depth + 1, 'Run')
      : null;
  }

  get(name: string, fallback: string | null = null): string | null {
    return this.context.variablesAt(this.depth).get(name) ?? fallback;
  }

  toString(): string {
    return this.identity.name;
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    LogChannel: VariableSpace;
    VariableSpace: VariableSpace;
    Run: VariableSpace;
    JobEntry: VariableSpace;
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
          ({ context }: VariableSpace, text: string, values: unknown[]) => context.log(level, message(text, values)),
        ],
        [
          `boolean is${level.replace('level', 'Level')}()`,
          ({ context }: VariableSpace) => context.levels.includes(level),
        ],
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
    'String getName|getJobname()': (self) => self.identity.name,
    'String getFilename()': (self) => self.identity.file,
    'long getBatchId()': ({ context, depth }) => context.run.ask('runAt', depth)?.batchId ?? 0,
    'Run getJobMeta|getTransMeta()': (self) => self,
    'Run getParentJob()': (self) => self.parent('job'),
    'Run getParentTrans()': (self) => self.parent('transformation'),
    'SlaveServer findSlaveServer(String?)'({ context, depth }, name) {
      const server = name && context.run.ask('slaveServer', depth, name);
      return server ? new Slave(server) : null;
    },
    'DatabaseMeta findDatabase(String)'(_, name) {
      const definition = running.context.run.ask('connection', name);
      return definition ? new DatabaseMeta(definition) : null;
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

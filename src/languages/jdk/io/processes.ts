import { availableParallelism } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { running } from '../../host/context.js';
import { rethrowAs, textOf } from '../objects.js';
import { mapOf } from '../properties.js';
import { defineClass, typeNamed } from '../types.js';
import { Source } from './byte-streams.js';
import type { File } from './file.js';

/** A program that has already ended, since starting one waits for it. */
class Process {
  constructor(
    readonly exitCode: number,
    readonly output: Source,
    readonly errors: Source,
  ) {}
}

class ProcessBuilder {
  folder: File | null = null;
  joinsErrors = false;
  readonly environment = mapOf(process.env);

  constructor(public command: readonly unknown[]) {}

  with(changes: Partial<ProcessBuilder>): this {
    return Object.assign(this, changes);
  }

  start(): Process {
    const env = Object.fromEntries(this.environment.entries.map(({ key, value }) => [textOf(key), textOf(value)]));
    const options = { cwd: this.folder?.local, env, joinsErrors: this.joinsErrors };
    const { exitCode, output, errors } = rethrowAs('IOException', () =>
      running.context.run.ask('execute', this.command.map(textOf), options),
    );
    return new Process(exitCode, Source.of(output), Source.of(errors));
  }
}

declare module '../signatures.js' {
  interface Held {
    Process: Process;
    ProcessBuilder: ProcessBuilder;
  }
}

defineClass(
  'Process',
  'java.lang.Process',
  { heldBy: Process },
  {
    'int waitFor|exitValue()': (self) => self.exitCode,
    'boolean isAlive()': () => false,
    'InputStream getInputStream()': (self) => self.output,
    'InputStream getErrorStream()': (self) => self.errors,
    'void destroy()': () => undefined,
  },
);

defineClass(
  'ProcessBuilder',
  'java.lang.ProcessBuilder',
  { heldBy: ProcessBuilder, hasEffects: true },
  {
    'new(String...)': (command) => new ProcessBuilder(command),
    'new(List)': ({ items }) => new ProcessBuilder(items),
    'ProcessBuilder command(String...)': (self, command) => self.with({ command }),
    'ProcessBuilder command(List)': (self, { items }) => self.with({ command: items }),
    'ProcessBuilder directory(File?)': (self, folder) => self.with({ folder }),
    'ProcessBuilder redirectErrorStream(boolean)': (self, joinsErrors) => self.with({ joinsErrors }),
    'Map environment()': (self) => self.environment,
    'Process start()': (self) => self.start(),
  },
);

defineClass(
  'Runtime',
  'java.lang.Runtime',
  { hasEffects: true },
  {
    'static Runtime getRuntime()': () => ({ javaType: typeNamed('Runtime') }),
    'Process exec(String)': (_, line) => new ProcessBuilder(line.trim().split(/\s+/)).start(),
    'Process exec(String[])': (_, command) => new ProcessBuilder(command).start(),
    'int availableProcessors()': availableParallelism,
    'long maxMemory()': () => getHeapStatistics().heap_size_limit,
    'long totalMemory()': () => getHeapStatistics().total_heap_size,
    'long freeMemory()': () => getHeapStatistics().total_heap_size - getHeapStatistics().used_heap_size,
    'void gc()': () => undefined,
  },
);

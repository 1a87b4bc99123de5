import { Variables } from '../../project/variables.js';
import { platform } from '../../values/platform.js';
import type { Caller, Level, RunServices } from './services.js';

export interface ContextData {
  /** The step's or entry's name. */
  name: string;
  variables: [string, string][];
  /** The levels that the log shows. */
  levels: Level[];
}

/** The step or job entry that users' code runs in. */
export class Context<S extends RunServices = RunServices> {
  readonly name: string;
  readonly variables: Variables;
  readonly levels: Level[];
  /** Files that the code has opened. They are closed when it ends. */
  readonly open = new Set<{ close(): void }>();

  constructor(
    data: ContextData,
    readonly caller: Caller<S>,
  ) {
    this.name = data.name;
    this.variables = new Variables(data.variables);
    this.levels = data.levels;
  }

  get run(): Caller<RunServices> {
    return this.caller;
  }

  log(level: Level, text: string): void {
    if (this.levels.includes(level)) this.run.tell('log', level, text);
  }

  print(text: string): void {
    this.run.tell('print', text);
  }

  variablesAt(depth: number): Variables {
    return depth ? new Variables(this.run.ask('variablesAt', depth)) : this.variables;
  }

  setVariable(depths: [number, number], name: string, value: string | undefined): void {
    if (depths[0] === 0) this.variables.set(name, value);
    this.run.tell('setVariable', depths, name, value);
  }

  setProperty(name: string, value: string): void {
    platform.settings.properties[name] = value;
    this.run.tell('setProperty', name, value);
  }

  /** Blocks the thread. Code that sleeps always runs on a thread of its own. */
  sleep(millis: number): void {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, millis);
  }

  close(): void {
    for (const file of this.open) file.close();
  }
}

/** The context of the code that is running on this thread, for Java's static members such as `System.out`. */
export const running = {} as { context: Context };

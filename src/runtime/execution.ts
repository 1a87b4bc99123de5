import type { ConnectionDefinition } from '../document/connection.js';
import { activeLogTables } from '../document/log-table.js';
import type { TransformationDefinition } from '../document/transformation.js';
import { flagAt } from '../document/xml.js';
import type { FileSystem } from '../io/file-system/file-system.js';
import { describeStep } from '../planner/context.js';
import { valuesOfKind, type NamedValue } from '../planner/read-node.js';
import { variablesOf } from '../planner/variables.js';
import { keepSecretsIn, sealing } from '../project/secrets.js';
import { referencesIn, type Variables } from '../project/variables.js';
import type { Definition, Workspace } from '../project/workspace.js';
import type { Permission } from '../sdk/effects.js';
import type { Log } from '../sdk/log.js';
import { Result, type Failure } from '../sdk/result.js';
import {
  outermost,
  type ChildOptions,
  type Run,
  type RunObserver,
  type StepDescription,
  type Transformation,
} from '../sdk/run.js';
import { messageOf } from '../values/errors.js';
import { platform } from '../values/platform.js';
import { EARLIEST_DATE } from './log-tables/logged-run.js';
import type { RunOptions, Runtime } from './runtime.js';
import { StopSignal } from './stop-signal.js';

const MAX_NESTING = 200;

/** What a running job and a running transformation have in common. The interface `Run` describes its members. */
export abstract class Execution<File extends Definition> {
  readonly runtime: Runtime;
  readonly parent: Run | undefined;
  readonly caller: string;
  readonly variables: Variables;
  readonly parameters: Readonly<Record<string, string>>;
  readonly arguments: readonly string[];
  readonly previous: Result;
  readonly startedAt = Date.now();
  log: Log;
  batchId: number;
  passedBatchId: number;
  dateRange = { start: EARLIEST_DATE, end: platform.now() };
  failure: Failure | undefined;
  readonly #outerSignal: AbortSignal | undefined;
  readonly #stopping = new StopSignal();
  readonly #shared = new Map<string, unknown>();
  #files: FileSystem | undefined;
  readonly #finishers: ((result: Result) => unknown)[] = [];

  constructor(
    readonly definition: File,
    options: RunOptions,
  ) {
    this.runtime = options.runtime;
    this.parent = options.parent;
    this.caller = options.log.subject;
    this.variables = variablesOf(definition, options);
    this.parameters = options.parameters ?? {};
    this.arguments = options.arguments ?? [];
    this.previous = options.previous ?? new Result();
    this.log = options.log.child(definition.name);
    this.batchId = definition.kind === 'job' ? -1 : 0;
    this.passedBatchId = batchIdFrom(this.parent, definition) ?? this.batchId;
    this.#outerSignal = options.signal;
    if (depthOf(this.parent) >= MAX_NESTING)
      throw new Error(`Jobs and transformations are nested more than ${MAX_NESTING} deep.`);
  }

  /** This run as a job or as a transformation. */
  protected abstract get self(): Run;

  protected abstract perform(): Promise<Result>;

  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  get workspace(): Workspace {
    return this.runtime.workspace;
  }

  get files(): FileSystem {
    return (this.#files ??= this.runtime.files.forRun(async (scheme, overrides) =>
      (await import('./remote-files.js')).providerFor(scheme, overrides, this.self, this.runtime),
    ));
  }

  get isDry(): boolean {
    return this.runtime.isDry ?? false;
  }

  async execute(): Promise<Result> {
    const stop = (): void => this.stop();
    if (this.#outerSignal?.aborted) stop();
    this.#outerSignal?.addEventListener('abort', stop);

    const result = await this.perform().catch((error: unknown) => this.#noteFailure(new Result(), error));
    if (this.#outerSignal?.aborted) {
      result.stopped = true;
      result.counters.errors ||= 1;
    }
    if (result.counters.errors) result.ok = false;

    for (const finisher of this.#finishers) {
      try {
        await finisher(result);
      } catch (error) {
        this.#noteFailure(result, error);
      }
    }
    await this.#files?.removeLocalCopies();
    this.#outerSignal?.removeEventListener('abort', stop);
    for (const observer of this.runtime.observers) observer.runFinished?.(this.self, result);
    return result;
  }

  stop(): void {
    this.#stopping.fire();
  }

  child(definition: TransformationDefinition, options: ChildOptions): Transformation;
  child(definition: Definition, options: ChildOptions): Run;
  child(definition: Definition, options: ChildOptions): Run {
    sealing(() => {
      keepSecretsIn(Object.entries(options.parameters ?? {}));
      keepSecretsIn(definition.parameters.map(({ name, defaultValue }) => [name, defaultValue]));
    });
    const all = { runtime: this.runtime, signal: this.signal, parent: this.self, ...options };
    if (definition.kind === 'transformation') all.variables = withSystemProperties(options.variables);
    return this.runtime.createRun(definition, all);
  }

  shared<T>(key: string, create: () => T): T {
    if (!this.#shared.has(key)) this.#shared.set(key, create());
    return this.#shared.get(key) as T;
  }

  onFinish(finisher: (result: Result) => unknown): void {
    this.#finishers.unshift(finisher);
  }

  afterFinish(finisher: (result: Result) => unknown): void {
    this.#finishers.push(finisher);
  }

  observe(observer: RunObserver): () => void {
    const { observers } = this.runtime;
    observers.push(observer);
    return () => observers.splice(observers.indexOf(observer), 1);
  }

  connection(name: string, variables: Variables): ConnectionDefinition {
    return { ...this.workspace.connection(name, this.definition, variables), isReadOnly: this.runtime.isDry };
  }

  describeStep(type: string): Promise<StepDescription> {
    return describeStep(this.runtime, type);
  }

  outputNamedBy(source: string, name: string): string {
    this.runtime.outputGuard?.verifyName(name, source, this.variables);
    return name;
  }

  requirePermission(permission: Permission, name: string): void {
    this.runtime.requirePermission?.(permission, name);
  }

  /**
   * As in Kettle, an unset variable stays in a file's name, which is seldom what was meant. Each step or entry warns of
   * it once, however often its file runs.
   */
  protected warnOfUnsetVariables(named: readonly NamedValue[], log: Log): void {
    for (const path of valuesOfKind(named, 'path')) {
      for (const name of referencesIn(path)) {
        outermost(this.self).shared(`warning of ${name} by ${log.subject}`, () =>
          log.minimal(`Warning: The variable ${name} is not set, so the name "${path}" is taken as it stands.`),
        );
      }
    }
  }

  protected async openLogTables(): Promise<void> {
    const tables = activeLogTables(this.definition.logTables, this.variables);
    if (!tables.length || this.isDry) return;
    const { openLogTables } = await import('./log-tables/logbook.js');
    await openLogTables(this.self, tables, this.runtime.gathersMetrics);
  }

  #noteFailure(result: Result, error: unknown): Result {
    const message = messageOf(error);
    this.log.error(message);
    this.failure ??= { message };
    result.counters.errors++;
    result.ok = false;
    return result;
  }
}

const depthOf = (run: Run | undefined): number => (run ? depthOf(run.parent) + 1 : 0);

/** A transformation gets the id that its job was passed. A job gets its parent's own id, if the parent says so. */
function batchIdFrom(parent: Run | undefined, { kind }: Definition): number | undefined {
  if (kind === 'transformation') return parent?.passedBatchId;
  return parent && flagAt(parent.definition.xml, 'pass_batchid') ? parent.batchId : undefined;
}

/** As in Kettle, a transformation sees the system properties as they are when it starts, unless its parent hides them. */
function withSystemProperties(inherited: Variables): Variables {
  const variables = inherited.copy();
  const { properties } = platform.settings;
  for (const name in properties) {
    if (variables.get(name) === undefined) variables.set(name, properties[name]);
  }
  return variables;
}

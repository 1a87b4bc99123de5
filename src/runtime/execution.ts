import { setMaxListeners } from 'node:events';
import path from 'node:path';
import type { FileSystem } from '../io/file-system/file-system.js';
import { fileUrl } from '../io/file-system/names.js';
import { messageOf } from '../values/errors.js';
import type { EntryNode } from '../document/job.js';
import { activeLogTables } from '../document/log-table.js';
import { referencesIn, type Variables } from '../project/variables.js';
import type { Definition, Workspace } from '../project/workspace.js';
import { flagAt, type XmlNode } from '../document/xml.js';
import { platform } from '../values/platform.js';
import type { EntryCatalog, StepCatalog } from './catalog.js';
import type { Permission } from '../sdk/effects.js';
import type { JobRun } from './job-run.js';
import type { Log } from '../sdk/log.js';
import { Result, type Failure } from '../sdk/result.js';
import { verifyConnection } from '../database/dialects.js';
import type { Schema, SettingsScope } from '../document/settings.js';
import type { TransformationRun } from './transformation-run.js';

export type Run = JobRun | TransformationRun;

/** How tools see a run and everything it starts. */
export interface RunObserver {
  /** A transformation's steps exist by now, and none has started. */
  runStarted?(run: Run): void;
  runFinished?(run: Run, result: Result): void;
  entryStarted?(job: JobRun, entry: EntryNode): void;
  entryFinished?(job: JobRun, entry: EntryNode, result: Result): void;
}

/** Throws for the name of an output in which a variable has not been replaced. */
export interface OutputGuard {
  verifySettings(schema: Schema, node: XmlNode, variables: Variables): void;
  verifyName(name: string, source: string, variables: Variables): void;
}

/** What a run shares with all the runs that it starts. */
export interface Runtime {
  workspace: Workspace;
  files: FileSystem;
  steps: StepCatalog;
  entries: EntryCatalog;
  observers: RunObserver[];
  /** Refuses streams of differing layouts into one step. */
  safeMode?: boolean;
  /** A scheduler keeps the Start timer of the top-level job, which so neither waits nor repeats. */
  isScheduled?: boolean;
  /** A step that runs although it could write, such as a script, changes nothing outside its rows, as in a preview. */
  isDry?: boolean;
  /** Without one, as under pan and kitchen, such a name is taken as it stands. */
  outputGuard?: OutputGuard;
  /** Throws if users' code in a step or entry may not reach so far, as in a test. */
  permit?(reach: Permission, name: string): void;
}

export interface RunOptions {
  runtime: Runtime;
  /** The variables to inherit; the run takes a copy. */
  variables: Variables;
  /** Values for declared parameters. An empty or missing one selects the default; undeclared ones are dropped. */
  parameters?: Record<string, string>;
  arguments?: readonly string[];
  /** The result that the run starts from, with its rows and files. */
  previous?: Result;
  log: Log;
  signal?: AbortSignal;
  parent?: Run;
}

/** Thrown in a step or entry to unwind it once its run has been stopped. */
export class Stopped extends Error {
  constructor() {
    super('The run was stopped.');
  }
}

export const isStop = (error: unknown): boolean =>
  error instanceof Stopped || (error instanceof Error && error.name === 'AbortError');

const MAX_NESTING = 200;
/** Kettle's start of 1900, in Central European Time. */
export const EARLIEST_DATE = -2_208_992_400_000;

/** What a running job and a running transformation have in common. */
export abstract class Execution<File extends Definition> {
  readonly runtime: Runtime;
  readonly parent: Run | undefined;
  readonly variables: Variables;
  /** The parameter values that it was given. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly arguments: readonly string[];
  readonly previous: Result;
  log: Log;
  readonly depth: number;
  readonly startedAt = Date.now();
  /** The run's number in its log table. Without one, it is 0 for a transformation and -1 for a job. */
  batchId: number;
  /** The batch id that a job hands down to what it runs. */
  passedBatchId: number;
  /** The span that the run is to process. A log table makes it start where the last good run's ended. */
  dateRange = { start: EARLIEST_DATE, end: platform.now() };
  /** A transformation's first failure, or the one that ended a job. */
  failure: Failure | undefined;
  readonly #outerSignal: AbortSignal | undefined;
  readonly #controller = new AbortController();
  readonly #shared = new Map<string, unknown>();
  readonly #finishers: ((result: Result) => unknown)[] = [];

  constructor(
    readonly definition: File,
    options: RunOptions,
  ) {
    this.runtime = options.runtime;
    this.parent = options.parent;
    this.variables = variablesOf(definition, options);
    this.parameters = options.parameters ?? {};
    this.arguments = options.arguments ?? [];
    this.previous = options.previous ?? new Result();
    this.log = options.log.child(definition.name);
    this.depth = (this.parent?.depth ?? 0) + 1;
    this.batchId = definition.kind === 'job' ? -1 : 0;
    this.passedBatchId = batchIdFrom(this.parent, definition) ?? this.batchId;
    this.#outerSignal = options.signal;
    setMaxListeners(0, this.signal);
    if (this.depth > MAX_NESTING) throw new Error(`Jobs and transformations are nested more than ${MAX_NESTING} deep.`);
  }

  /** Fires when the run fails or is stopped. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Stops the run, and the runs that it started. */
  stop(): void {
    this.#controller.abort(new Stopped());
  }

  /** One value for the whole run, such as a counter or a connection that steps share. */
  shared<T>(key: string, create: () => T): T {
    if (!this.#shared.has(key)) this.#shared.set(key, create());
    return this.#shared.get(key) as T;
  }

  /** Runs after every step or entry has ended, latest first. Throwing fails the run. */
  onFinish(finisher: (result: Result) => unknown): void {
    this.#finishers.unshift(finisher);
  }

  /** Like `onFinish`, but after all of those, whenever they are added: by then shared transactions have ended. */
  afterFinish(finisher: (result: Result) => unknown): void {
    this.#finishers.push(finisher);
  }

  settingsScope(variables: Variables): SettingsScope {
    return {
      variables,
      connection: (name) => ({
        ...this.runtime.workspace.connection(name, this.definition, variables),
        isReadOnly: this.runtime.isDry,
      }),
      verifyConnection,
    };
  }

  /**
   * As in Kettle, an unset variable stays in a file's name, which is seldom what was meant. Each step or entry warns of
   * it once, however often its file runs.
   */
  warnOfUnsetVariables(fileName: string, log: Log): void {
    if (this.parent) return this.parent.warnOfUnsetVariables(fileName, log);
    for (const name of referencesIn(fileName)) {
      this.shared(`warning of ${name} by ${log.subject}`, () =>
        log.minimal(`Warning: The variable ${name} is not set, so the name "${fileName}" is taken as it stands.`),
      );
    }
  }

  /** Gives back an output's name that came in a row, if it may be written. `source` is such as `The field "file"`. */
  outputNamedBy(source: string, name: string): string {
    this.runtime.outputGuard?.verifyName(name, source, this.variables);
    return name;
  }

  /** Never throws: a failure is logged and shows in the result. */
  async execute(): Promise<Result> {
    const stop = (): void => this.stop();
    if (this.#outerSignal?.aborted) stop();
    this.#outerSignal?.addEventListener('abort', stop);
    const result = await this.perform().catch((error: unknown) => this.#failed(new Result(), error));
    if (this.#outerSignal?.aborted) {
      result.stopped = true;
      result.counters.errors ||= 1;
    }
    if (result.counters.errors) result.ok = false;
    for (const finisher of this.#finishers) {
      try {
        await finisher(result);
      } catch (error) {
        this.#failed(result, error);
      }
    }
    this.#outerSignal?.removeEventListener('abort', stop);
    for (const observer of this.runtime.observers) observer.runFinished?.(this as unknown as Run, result);
    return result;
  }

  protected abstract perform(): Promise<Result>;

  protected async openLogTables(): Promise<void> {
    const tables = activeLogTables(this.definition.logTables, this.variables);
    if (tables.length && !this.runtime.isDry)
      await (await import('./log-tables/logbook.js')).openLogTables(this as unknown as Run, tables);
  }

  #failed(result: Result, error: unknown): Result {
    const message = messageOf(error);
    this.log.error(message);
    this.failure ??= { message };
    result.counters.errors++;
    result.ok = false;
    return result;
  }
}

/** A transformation gets what its job was handed. A job gets its parent's own id, if the parent says so. */
function batchIdFrom(parent: Run | undefined, { kind }: Definition): number | undefined {
  if (kind === 'transformation') return parent?.passedBatchId;
  return parent && flagAt(parent.definition.xml, 'pass_batchid') ? parent.batchId : undefined;
}

const internals = new WeakMap<Definition, Record<string, string>>();

function internalVariablesOf(definition: Definition, { repository }: Workspace): Record<string, string> {
  const inRepository = repository && definition.file.startsWith(repository.root + path.sep);
  const folder = inRepository ? definition.directory : fileUrl(path.dirname(definition.file));
  const prefix = definition.kind === 'job' ? 'Internal.Job' : 'Internal.Transformation';
  return {
    [`${prefix}.Name`]: definition.name,
    [`${prefix}.Filename.Name`]: path.basename(definition.file),
    [`${prefix}.Filename.Directory`]: folder,
    [`${prefix}.Repository.Directory`]: folder,
    'Internal.Entry.Current.Directory': folder,
  };
}

/** The variables that a file starts with: the inherited ones, then its `Internal.*`, then its parameters. */
export function variablesOf(
  definition: Definition,
  options: Pick<RunOptions, 'runtime' | 'variables' | 'parameters'>,
): Variables {
  const variables = options.variables.copy();
  if (variables.get('Internal.Job.Name') === undefined) {
    variables.setAll({
      'Internal.Job.Name': 'Parent Job Name',
      'Internal.Job.Filename.Name': 'Parent Job Filename',
      'Internal.Job.Filename.Directory': 'Parent Job File Directory',
      'Internal.Job.Repository.Directory': 'Parent Job Repository Directory',
    });
  }
  if (!internals.has(definition)) internals.set(definition, internalVariablesOf(definition, options.runtime.workspace));
  variables.setAll(internals.get(definition) as Record<string, string>);
  for (const { name, defaultValue } of definition.parameters)
    variables.set(name, options.parameters?.[name] || defaultValue);
  return variables;
}

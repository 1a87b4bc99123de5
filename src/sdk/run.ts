import type { ConnectionDefinition } from '../document/connection.js';
import type { EntryNode, JobDefinition } from '../document/job.js';
import type { Schema, SettingsOf } from '../document/settings.js';
import type { StepNode, TransformationDefinition } from '../document/transformation.js';
import type { FileSystem } from '../io/file-system/file-system.js';
import type { Variables } from '../project/variables.js';
import type { Definition, Workspace } from '../project/workspace.js';
import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';
import type { Permission } from './effects.js';
import type { Rename } from './field-flow.js';
import type { Log } from './log.js';
import { newCounters, type Counters, type Failure, type Result } from './result.js';
import type { Trait } from './traits.js';

/** How a step ended. `aborted` is a stop that the transformation asked for itself, so what was written is kept. */
export type Outcome = 'done' | 'aborted' | 'failed';

/** Sees copies of the rows that a step puts out or rejects. */
export interface RowWatcher {
  onRows(rows: Row[], layout: Layout): void;
  onRejected?(row: Row, layout: Layout): void;
  /** Holds the step back until the watcher has room for more. */
  ready?(): Promise<void>;
}

/** What other steps and tools can see of a running copy of a step. */
export interface StepStatus {
  readonly name: string;
  readonly node: StepNode;
  /** Its number among the step's copies, from 0. */
  readonly copy: number;
  readonly run: Transformation;
  readonly log: Log;
  readonly counters: Counters;
  readonly state: 'waiting' | 'running' | Outcome;
  /** Both are by `performance.now()`, and 0 until then. */
  readonly startedAt: number;
  readonly finishedAt: number;
  /** The time that it has spent on its own work, without waits for other steps. */
  readonly busyMillis: number;
  /** The part of that time in which it only waited for a database. */
  readonly databaseMillis: number;
  readonly inputHops: readonly { from: StepStatus; layout: Layout | undefined; queuedRows: number }[];
  readonly inputLayout: Layout;
  readonly outputLayout: Layout | undefined;
  readonly rejectedLayout: Layout | undefined;
  /** Whether it was set up as a handler that keeps nothing between rows. */
  readonly isStateless: boolean;
  /** The row of its input that it failed on, if there was one, with its number from 1. */
  readonly failedRow: { number: number; row: Row; layout: Layout } | undefined;
  /** It must be called before any row moves. */
  watch(watcher: RowWatcher): void;
}

/** What a step that runs or fills in another file can learn about a type of step. */
export interface StepDescription {
  settings: Schema;
  traits: readonly Trait[];
  /** The traits that it has only under some settings, if there are any. */
  traitsFor?: (settings: SettingsOf<Schema>) => readonly Trait[];
  /** Whether it keeps nothing between rows, at least under some settings. */
  mayBeStateless: boolean;
}

/** Rows on their way from a step into a step of the transformation that it runs. */
export interface Feed {
  /** The name under which the rows show in the child's log. */
  name: string;
  into: StepNode;
  /** It is not read before the child's rows move. */
  layout: Layout;
  batches: AsyncIterable<Row[]> | Iterable<Row[]>;
}

export interface ChildOptions {
  /** The variables to inherit. The run takes a copy. */
  variables: Variables;
  /** Values for declared parameters. An empty or missing one selects the default, and undeclared ones are dropped. */
  parameters?: Record<string, string>;
  arguments?: readonly string[];
  /** The result that the run starts from, with its rows and files. */
  previous?: Result;
  log: Log;
  feeds?: readonly Feed[];
  /** Watchers for the steps with these names, whose rows go on to the parent's step. */
  watchers?: readonly (readonly [string, RowWatcher])[];
  /** Runs only this copy of each step, while other machines run the rest. */
  partition?: number;
  /** Whether its steps run alongside those of its parent, as a mapping's do. */
  isPart?: boolean;
  /**
   * Says that its one feed has the rows of the parent's step, and that its one watcher's rows are all that the step puts
   * out. Only names change on the way in and out, by `renames` or by their reverse.
   */
  passesThrough?: { renames: readonly Rename[] };
  /** Called once every step has started. No row moves until it has finished. */
  onReady?: () => Promise<void>;
}

/** What a running job and a running transformation have in common. */
interface RunBase {
  readonly parent: Run | undefined;
  /** The entry or step copy of the parent that started it, as the log names that. */
  readonly caller: string;
  readonly workspace: Workspace;
  readonly files: FileSystem;
  readonly variables: Variables;
  /** The parameter values that it was given. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly arguments: readonly string[];
  readonly previous: Result;
  readonly log: Log;
  readonly startedAt: number;
  /** The run's number in its log table. Without a log table, it is 0 for a transformation and -1 for a job. */
  readonly batchId: number;
  /** The batch id that a job passes to what it runs. */
  readonly passedBatchId: number;
  /** The period that the run is to process. A log table makes it start where the last good run's ended. */
  readonly dateRange: { start: number; end: number };
  /** Fires when the run fails or is stopped. */
  readonly signal: AbortSignal;
  /** Whether users' code must change nothing outside its rows, as in a preview. */
  readonly isDry: boolean;
  /** A transformation's first failure, or the one that ended a job. */
  failure: Failure | undefined;

  /** Never throws: a failure is logged, and shows in the result. */
  execute(): Promise<Result>;
  /** Stops the run, and the runs that it has started. */
  stop(): void;
  /** A run that is stopped with this one. It starts when it is executed. */
  child(definition: TransformationDefinition, options: ChildOptions): Transformation;
  child(definition: Definition, options: ChildOptions): Run;
  /** One value for the whole run, such as a counter that steps share. */
  shared<T>(key: string, create: () => T): T;
  /** Runs after every step or entry has ended, latest first. Throwing fails the run. */
  onFinish(finisher: (result: Result) => unknown): void;
  /** Runs after all that `onFinish` was given, so shared transactions have ended by then. */
  afterFinish(finisher: (result: Result) => unknown): void;
  /** Shows an observer the runs and entries of the whole process's top-level run, until the returned function is called. */
  observe(observer: RunObserver): () => void;
  connection(name: string, variables: Variables): ConnectionDefinition;
  describeStep(type: string): Promise<StepDescription>;
  /** Returns an output's name that came in a row, if it may be written. `source` is such as `The field "file"`. */
  outputNamedBy(source: string, name: string): string;
  /** Throws if the code in a step or entry may not use the network or other programs, as in a test. */
  requirePermission(permission: Permission, name: string): void;
}

export interface Transformation extends RunBase {
  readonly kind: 'transformation';
  readonly definition: TransformationDefinition;
  readonly steps: readonly StepStatus[];
  /** Steps add their result rows and files here. */
  readonly result: Result;
  /** Whether a step has given result rows, even none, which then replace the previous entry's. */
  setsResultRows: boolean;
  /** A run that is stopped from outside counts as failed, so its unfinished work is undone. */
  readonly state: 'running' | 'aborted' | 'failed';
  /** It stays false if the run fails before any row can move. */
  readonly hasStarted: boolean;
  readonly sourcesStopped: boolean;
  /** Fires like `signal`, except at an abort, after which the rows on their way out are still to be written. */
  readonly undoing: AbortSignal;

  copiesOf(stepName: string): StepStatus[];
  /** Stops at a step's request. Rows that are already in hops are still handled, and what was written is kept. */
  abort(): void;
  /** Ends the input steps as if they had no more rows. */
  stopSources(): void;
}

export interface Job extends RunBase {
  readonly kind: 'job';
  readonly definition: JobDefinition;
  /** How many parallel branches are under way. */
  readonly branches: number;
  /** It is false where a scheduler keeps the Start entry's timer. */
  readonly keepsOwnTimer: boolean;
  /** Whether an entry that has run does its work by running another file. */
  runsFile(entry: EntryNode): boolean;
}

export type Run = Job | Transformation;

/** How tools see a run and everything that it starts. */
export interface RunObserver {
  /** A transformation's steps exist by now, and none has started. */
  runStarted?(run: Run): void;
  runFinished?(run: Run, result: Result): void;
  entryStarted?(job: Job, entry: EntryNode): void;
  entryFinished?(job: Job, entry: EntryNode, result: Result): void;
}

/** The top-level run that a run belongs to. */
export const outermost = (run: Run): Run => (run.parent ? outermost(run.parent) : run);

/** A transformation's errors so far, and the rows of the steps that its log table's settings name. */
export function countersOf(run: Transformation): Counters {
  const total = newCounters();
  for (const { counter, step } of run.definition.countedSteps) {
    for (const { counters } of run.copiesOf(step)) total[counter] += counters[counter];
  }
  total.errors = run.steps.reduce((sum, step) => sum + step.counters.errors, 0);
  return total;
}

import type { Variables } from '../model/variables.js';
import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';
import type { Foresight } from './foresight.js';
import type { PureStep } from './pure-step.js';
import type { Schema, SettingsOf } from './settings.js';
import type { StepCopy } from './step-copy.js';

export type Reach = 'network' | 'programs';

/** The names of the fields whose values are looked at; undefined if any may be. */
export type NeededFields = readonly string[] | undefined;

type Maybe<T> = T | Promise<T>;

/** Takes a row, which it may change, and returns the row to put out, if any. */
export interface RowHandler {
  (row: Row): Row | undefined | void;
  /** May be shown the next few rows first, to bring into the cache what they will need. It changes nothing. */
  lookAhead?(rows: readonly Row[], start: number, end: number): unknown;
}

/** How a step handles its main input. `end` runs after the last row, unless the run was stopped. */
export type Processor<Chunk = never> =
  | { row: RowHandler; end?(): Maybe<void> }
  /** For work that waits on the outside for each row, such as a request. */
  | { slowRow(row: Row): Promise<Row | undefined | void>; end?(): Maybe<void> }
  | { batch(rows: Row[]): Maybe<void>; end?(): Maybe<void> }
  /** Takes what the step's `encoder` made of each batch, in order. */
  | { write(chunk: Chunk): Maybe<void>; end?(): Maybe<void> }
  /** For sources and joins, which read and send at their own pace. */
  | { run(): Promise<void> };

export interface LayoutContext<Settings> {
  settings: Settings;
  /** The main input's layout; empty if no hop brings one. */
  input: Layout;
  /** The layout of a step that an `infoStep` setting names. */
  info: (stepName: string) => Layout;
  variables: Variables;
}

/** What code that may run on any thread gets. */
export interface PureContext<Settings, Plan> {
  settings: Settings;
  input: Layout;
  output: Layout;
  plan: Plan;
  step: PureStep;
}

export interface DecoderContext<Settings, Source> {
  settings: Settings;
  output: Layout;
  /** For each output field, whether it may be left null. A bad value must be an error all the same. */
  unneeded: readonly boolean[];
  source: Source;
  step: PureStep;
}

export interface StepContext<Settings, Started> extends LayoutContext<Settings> {
  output: Layout;
  started: Started;
  step: StepCopy;
}

/** A step type. docs/adding-a-step.md explains each part, in the order they run. */
export interface StepDefinition<
  S extends Schema = Schema,
  Started = unknown,
  Plan = unknown,
  Chunk = unknown,
  Source = unknown,
> {
  type: string;
  summary: string;
  /** Where it gives another result than Kettle on purpose, a sentence each, for the docs and for `check`. */
  differences?: readonly string[];
  settings: S;

  /** It changes files, tables or anything else outside its rows, so a preview leaves it out. */
  writes?(settings: SettingsOf<S>): boolean;
  /** What it reaches past files and databases, which a test must allow. */
  reaches?(settings: SettingsOf<S>): Reach[];

  /** The code that a row gets on the error hop when its handler throws. Without one, that fails the step. */
  errorCode?: string;
  /** Rejected rows have the output layout, not the input's. A step without input needs no telling. */
  rejectsOutput?: boolean | ((settings: never) => boolean);
  /** Takes lazy fields as they are: it reads fields only through a column's readers, and leaves the others alone. */
  keepsLazy?: boolean;
  /** While no hop leaves it, takes rows of differing layouts as they are. `step.input.batchLayout` tells which. */
  takesAnyLayout?: boolean;
  /** An encoding step that puts out only what it makes itself, such as a sort. Otherwise its rows pass on. */
  consumesRows?: boolean;

  /** Its rows come from the file that runs its own, so they may have other fields than its `layout` says. */
  takesParentsRows?: boolean;
  /**
   * How far it gets without touching a file, a server, a program or the run's variables: through `start`, through `prepare`
   * and `create` too, or through its processor's `run` as well. `check` takes it that far, without rows.
   */
  pureUpTo?: 'start' | 'create' | 'run';

  /** What must have ended before it puts out a row: its input, or the steps with these names. */
  waitsFor?(settings: SettingsOf<S>): 'input' | string[];

  /** The input fields that it needs, given those that the next steps need. A reader may leave the others null. */
  needs?(settings: SettingsOf<S>, later: NeededFields): NeededFields;

  /** For a step that only renames, converts and drops fields: the names under which an input field goes on, if any. */
  namesAfter?(settings: SettingsOf<S>, name: string): string[];

  /** Throws for settings that cannot run. It reads nothing outside them, since `check` calls it too. */
  verify?(settings: SettingsOf<S>): void;
  /** For `check` alone: reads the files that it will need, changes nothing, and throws as the run would. */
  foresee?(foresight: Foresight<SettingsOf<S>>): void | Promise<void>;
  /** For `check` alone, once its variables are known: works out what the run does from the settings, and throws as that would. */
  foreseeRun?(settings: SettingsOf<S>): void;
  /** For `check` alone: works out what it leaves until a row comes, and throws as that row would. */
  foreseeRows?(context: LayoutContext<SettingsOf<S>> & { output: Layout }): Maybe<void>;
  /** Opens connections and files, before any step moves a row. */
  start?(context: { settings: SettingsOf<S>; step: StepCopy }): Maybe<Started>;
  /** The output layout, which is the input's by default. If only the run can tell, give undefined and `step.announce` it. */
  layout?(context: LayoutContext<SettingsOf<S>>): Layout | undefined;
  /** The layout that a target step gets, where targets differ. */
  targetLayout?(context: LayoutContext<SettingsOf<S>>, target: string): Layout | undefined;
  /** Gathers, once, the plain data that `stateless` or `encoder` needs on every thread. */
  prepare?(context: StepContext<SettingsOf<S>, Started>): Maybe<Plan>;
  /** A handler that keeps nothing between rows, so any thread may run it. Giving undefined falls back on `create`. */
  stateless?(context: PureContext<SettingsOf<S>, Plan>): RowHandler | undefined;
  create?(context: StepContext<SettingsOf<S>, Started> & { plan: Plan }): Maybe<Processor<Chunk>>;

  /** For a reader: puts out the rows of one piece given to `step.sendPieces`, on any thread. */
  decoder?(context: DecoderContext<SettingsOf<S>, Source>): (piece: Buffer) => void;
  /** For a writer or aggregate: turns a batch into plain data for `write`, on any thread. */
  encoder?(context: PureContext<SettingsOf<S>, Plan>): (rows: Row[]) => Chunk;
}

/** Declares a step, inferring its settings' type from the schema. */
export function defineStep<S extends Schema, Started = undefined, Plan = undefined, Chunk = never, Source = undefined>(
  definition: StepDefinition<S, Started, Plan, Chunk, Source>,
): StepDefinition {
  return definition;
}

/** Whether a step's rejected rows have its output layout. */
export const rejectsOutput = ({ rejectsOutput = false }: StepDefinition, settings: SettingsOf<Schema>): boolean =>
  typeof rejectsOutput === 'function' ? rejectsOutput(settings as never) : rejectsOutput;

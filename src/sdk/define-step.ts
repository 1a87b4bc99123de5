import type { Schema, SettingsOf } from '../document/settings.js';
import type { StepNode, TransformationDefinition } from '../document/transformation.js';
import type { WriterOptions } from '../formats/delimited/row-writer.js';
import type { FileSystem } from '../io/file-system/file-system.js';
import type { Variables } from '../project/variables.js';
import type { Workspace } from '../project/workspace.js';
import type { Field } from '../values/field.js';
import type { Column, Layout } from '../values/layout.js';
import type { Row, Value } from '../values/value.js';
import type { CheckContext } from './check-context.js';
import type { Describer } from './describer.js';
import type { Effect } from './effects.js';
import type { FieldFlow } from './field-flow.js';
import type { Packages } from './packages.js';
import type { ChildOptions } from './run.js';
import type { PureStep, Step } from './step.js';
import type { Trait } from './traits.js';

type MaybePromise<T> = T | Promise<T>;

/** Takes a row, which it may change, and returns the row to put out, if any. */
export interface RowHandler {
  (row: Row): Row | undefined | void;
  /** May be shown the next few rows first, to bring what they will need into the processor's cache. It changes nothing. */
  lookAhead?(rows: readonly Row[], start: number, end: number): unknown;
  /**
   * For a handler that now and then repeats a value of the row before, the list that it keeps them in. Another thread
   * makes them undefined before each chunk, and the handler must throw if it then needs one.
   */
  lastValues?: (Value | undefined)[];
}

/** Reads the step's input and sends its output at its own pace. */
export interface Runner {
  run(): Promise<void>;
}

/** How a step handles its main input. `end` runs after the last row, unless the run was stopped. */
export type Processor =
  | { row: RowHandler; end?(): MaybePromise<void> }
  /** For work that waits for something outside at each row, such as a request. */
  | { slowRow(row: Row): Promise<Row | undefined | void>; end?(): MaybePromise<void> }
  | { batch(rows: Row[]): MaybePromise<void>; end?(): MaybePromise<void> }
  | Runner;

/** Takes what the step's `encoder` has made of each batch, in order. */
export interface Writer<Encoded> {
  write(encoded: Encoded): MaybePromise<void>;
  end?(): MaybePromise<void>;
}

export interface LayoutContext<Settings> {
  settings: Settings;
  /** The main input's layout. It is empty if no hop brings one. */
  input: Layout;
  /** The layout of a step that an `infoStep` setting names. */
  info: (stepName: string) => Layout;
  variables: Variables;
}

export interface ExpectationContext<Settings> extends LayoutContext<Settings> {
  node: StepNode;
  /** The file that the step is in. */
  definition: TransformationDefinition;
  workspace: Workspace;
  files: FileSystem;
  /** It is missing unless the planner may connect to databases. */
  describer?: Describer;
  /** The steps that hops come from, in the order of the hops. `info` gives the layout of each. */
  previousSteps: readonly string[];
  /** The target step whose layout is asked for, if it is not the main one. */
  target?: string;
  /** The layout of the step `output` in a transformation that this step runs, which gets the `fed` layouts by step name. */
  childLayout: (
    child: TransformationDefinition,
    options: Pick<ChildOptions, 'variables' | 'parameters'> & { fed: ReadonlyMap<string, Layout>; output: string },
  ) => Promise<Layout | undefined>;
}

/** The context of code that may run on any thread. */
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
  /** For an output field that only writers take, their format. A text that is in it already may be left a `SourceText`. */
  writtenAs: readonly (Field | undefined)[];
  source: Source;
  step: PureStep;
}

/** Where a chunk is in the input. `ChunkOptions` describes the members. */
export interface ChunkPlace {
  recordsBefore: number;
  values: Row;
}

export type Decoder = (chunk: Buffer, place: ChunkPlace) => void;

export interface StepContext<Settings, Started> extends LayoutContext<Settings> {
  output: Layout;
  started: Started;
  step: Step;
}

/** What every kind of step declares. docs/adding-a-step.md explains each part. */
interface Declaration<S extends Schema, Started> {
  type: string;
  /** Its name in Spoon's palette. */
  name?: string;
  summary: string;
  /** Where it gives another result than Kettle on purpose, a sentence each, for the docs and for `check`. */
  differences?: readonly string[];
  traits?: readonly Trait[];
  settings: S;
  /** The traits that it has only under some settings. */
  traitsFor?(settings: SettingsOf<S>): readonly Trait[];
  /** Without a flow, it is taken to read every field. */
  flow?(settings: SettingsOf<S>): FieldFlow;
  /** The files, tables, servers and programs that it uses. */
  effects?(settings: SettingsOf<S>, variables: Variables): Effect[];
  /** The optional packages that it loads with `importOptional`. Its own module must load without them. */
  packages?: Packages<SettingsOf<S>>;
  /** The output layout, which is the input's by default. If only the run can tell, give undefined and `step.announce` it. */
  layout?(context: LayoutContext<SettingsOf<S>>): Layout | undefined;
  /** For the planner, where a layout is left to the run: the one that the run will announce if every input has rows. */
  expectedLayout?(context: ExpectationContext<SettingsOf<S>>): MaybePromise<Layout | undefined>;
  /** The code that a row gets on the error hop when its handler throws. Without one, that fails the step. */
  errorCode?: string;
  /** The name that such a row gets among its error fields. Most steps give none. */
  errorField?(settings: SettingsOf<S>, error: unknown): string | undefined;
  /** It takes lazy fields as they are: it reads fields only through a column's readers, and leaves the others alone. */
  keepsLazy?: boolean;
  /** Throws for settings that cannot run. It reads nothing outside them. */
  verify?(settings: SettingsOf<S>): void;
  /** For the planner: throws as the run would. It may read files, and changes nothing. */
  check?(context: CheckContext<SettingsOf<S>>): MaybePromise<void>;
  /** For the planner: throws as the first row would, where the step does not find that out as it is set up. */
  checkFields?(context: LayoutContext<SettingsOf<S>> & { output: Layout }): MaybePromise<void>;
  /** Opens connections and files, before any step moves a row. */
  start?(context: { settings: SettingsOf<S>; step: Step }): MaybePromise<Started>;
}

/** Handles each row on its own and keeps nothing between rows, so any thread may run it. */
export interface MapStep<S extends Schema, Started, Plan> extends Declaration<S, Started> {
  kind?: 'map';
  /** While no hop leaves it, it takes rows of differing layouts as they are. */
  takesAnyLayout?: boolean;
  /** The steps that must have ended before it puts out a row. */
  waitsFor?(settings: SettingsOf<S>): 'input' | string[];
  /** Gathers, once, the plain data that `stateless` needs on every thread. */
  prepare?(context: StepContext<SettingsOf<S>, Started>): MaybePromise<Plan>;
  stateless(context: PureContext<SettingsOf<S>, Plan>): RowHandler;
}

/** Handles rows in order, with state or with something outside. */
export interface TransformStep<S extends Schema, Started, Plan> extends Declaration<S, Started> {
  kind?: 'transform';
  /** The layout that a target step gets, where targets differ. */
  targetLayout?(context: LayoutContext<SettingsOf<S>>, target: string): Layout | undefined;
  /** Whether rejected rows have the output layout, not the input's. */
  rejectsOutput?: boolean | ((settings: SettingsOf<S>) => boolean);
  /** While no hop leaves it, it takes rows of differing layouts as they are. `step.input.batchLayout` tells which. */
  takesAnyLayout?: boolean;
  /** What must have ended before it puts out a row: its input, or the steps with these names. */
  waitsFor?(settings: SettingsOf<S>): 'input' | string[];
  prepare?(context: StepContext<SettingsOf<S>, Started>): MaybePromise<Plan>;
  /** For the settings under which it keeps nothing between rows. If this gives undefined, `create` is called. */
  stateless?(context: PureContext<SettingsOf<S>, Plan>): RowHandler | undefined;
  /** The same, for the settings under which it keeps only a count. The handler is told how many rows came before. */
  numbering?(
    context: PureContext<SettingsOf<S>, Plan>,
  ): ((row: Row, rowsBefore: number) => Row | undefined) | undefined;
  create(context: StepContext<SettingsOf<S>, Started> & { plan: Plan }): MaybePromise<Processor>;
}

/** Makes rows of its own. Any rows that it gets only tell it what to read. */
export interface SourceStep<S extends Schema, Started, Source> extends Declaration<S, Started> {
  kind: 'source';
  /** For the settings under which each input row holds all that it reads. If this gives undefined, `create` is called. */
  stateless?(context: PureContext<SettingsOf<S>, undefined>): RowHandler | undefined;
  /** Whether rejected rows have the output layout although a hop leads to it. Without one, they always do. */
  rejectsOutput?: boolean;
  /** Puts out the rows of one chunk that was given to `step.sendChunks`, on any thread. */
  decoder?(context: DecoderContext<SettingsOf<S>, Source>): Decoder;
  create(context: StepContext<SettingsOf<S>, Started>): MaybePromise<Processor>;
}

/** Reads several streams side by side, each with a layout of its own. */
export interface JoinStep<S extends Schema, Started> extends Declaration<S, Started> {
  kind: 'join';
  create(context: StepContext<SettingsOf<S>, Started>): MaybePromise<Runner>;
}

/** Writes rows to something outside, and passes them on. */
export interface SinkStep<S extends Schema, Started, Plan, Encoded> extends Declaration<S, Started> {
  kind: 'sink';
  prepare?(context: StepContext<SettingsOf<S>, Started>): MaybePromise<Plan>;
  /** Turns a batch into plain data for `write`, on any thread. */
  encoder?(context: PureContext<SettingsOf<S>, Plan>): (rows: Row[]) => Encoded;
  /** Each format in which it writes an input field, if it does nothing else with it and can take a `SourceText` for its value. */
  formatsOf?(settings: SettingsOf<S>, input: Layout, column: Column): Field[] | undefined;
  /** The lines that it makes of its rows, if it does nothing else with them and can take a `WrittenLine` for each. */
  linesOf?(settings: SettingsOf<S>): WriterOptions | undefined;
  create(context: StepContext<SettingsOf<S>, Started> & { plan: Plan }): MaybePromise<Processor | Writer<Encoded>>;
}

/** Takes in many rows, and puts out only what it makes of them, as a sort or a grouping does. */
export interface AggregateStep<S extends Schema, Started, Plan, Encoded, Source> extends Declaration<S, Started> {
  kind: 'aggregate';
  /** Whether its input must have ended before it puts out a row. */
  waitsFor?(settings: SettingsOf<S>): 'input' | string[];
  prepare?(context: StepContext<SettingsOf<S>, Started>): MaybePromise<Plan>;
  /** Turns a batch into plain data for `write`, on any thread. */
  encoder?(context: PureContext<SettingsOf<S>, Plan>): (rows: Row[]) => Encoded;
  /** Puts out the rows of one chunk that was given to `step.sendChunks`, on any thread. */
  decoder?(context: DecoderContext<SettingsOf<S>, Source>): Decoder;
  create(context: StepContext<SettingsOf<S>, Started> & { plan: Plan }): MaybePromise<Processor | Writer<Encoded>>;
}

/** A step type. Its `kind` may be left out for a map or a transform. */
type StepOfAnyKind<S extends Schema, Started, Plan, Encoded, Source> =
  | MapStep<S, Started, Plan>
  | TransformStep<S, Started, Plan>
  | SourceStep<S, Started, Source>
  | JoinStep<S, Started>
  | SinkStep<S, Started, Plan, Encoded>
  | AggregateStep<S, Started, Plan, Encoded, Source>;

/** A step of any kind, as the planner and the runtime see it: each part is there or not. */
export type StepDefinition = Declaration<Schema, unknown> & {
  kind: 'map' | 'transform' | 'source' | 'join' | 'sink' | 'aggregate';
} & Partial<
    Omit<TransformStep<Schema, unknown, unknown>, 'kind' | 'create'> &
      Omit<AggregateStep<Schema, unknown, unknown, unknown, unknown>, 'kind'> &
      Pick<SinkStep<Schema, unknown, unknown, unknown>, 'formatsOf' | 'linesOf'>
  >;

/** Declares a step, and infers the type of its settings from their schema. */
export function defineStep<
  S extends Schema,
  Started = undefined,
  Plan = undefined,
  Encoded = never,
  Source = undefined,
>(definition: StepOfAnyKind<S, Started, Plan, Encoded, Source>): StepDefinition {
  return { ...definition, kind: definition.kind ?? ('create' in definition ? 'transform' : 'map') } as StepDefinition;
}

/** Whether a step's rejected rows have its output layout. */
export const rejectsOutput = ({ rejectsOutput = false }: StepDefinition, settings: SettingsOf<Schema>): boolean =>
  typeof rejectsOutput === 'function' ? rejectsOutput(settings) : rejectsOutput;

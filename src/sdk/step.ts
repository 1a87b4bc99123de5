import type { Database } from '../database/database.js';
import type { ConnectionDefinition } from '../document/connection.js';
import type { StepNode, TransformationDefinition } from '../document/transformation.js';
import type { WriterOptions } from '../formats/delimited/row-writer.js';
import type { FileSystem } from '../io/file-system/file-system.js';
import type { Variables } from '../project/variables.js';
import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';
import type { Log } from './log.js';
import type { Counters, ResultFile } from './result.js';
import type { ChildOptions, Outcome, StepStatus, Transformation } from './run.js';
import type { BatchRules, InputStream, Outlet, Pace, PacedBatches } from './streams.js';

/** Why a row goes down the error hop. */
export interface Rejection {
  description: string;
  code: string;
  /** The fields at fault. */
  fields?: string;
  /** The number of faults in the row. The default is 1. */
  count?: number;
}

export interface ChunkOptions {
  /** Whether a server on this machine makes the chunks, and so needs a core too. */
  hasLocalServer?: boolean;
  /** The decoder keeps something from chunk to chunk, so they stay on the main thread. */
  inOrder?: boolean;
  /** The values that are the same for all these chunks, such as the file's name. The decoder gets them with each. */
  values?: Row;
  /** The decoder uses `recordsBefore`. It must count each record as `input`, and all are counted when `send` ends. */
  numbersRecords?: boolean;
  /** Adds the file to the error of a chunk that was still under way when the next file was begun. */
  explain?: (error: unknown) => Promise<Error>;
}

/** Has the step's `decoder` turn each chunk into rows. `source` is the plain data from which the decoder is made. */
export type SendChunks = (
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  source: unknown,
  options?: ChunkOptions,
) => Promise<void>;

/** What a step's code can do on any thread. */
export interface PureStep {
  readonly name: string;
  readonly variables: Variables;
  /** The step counts `input`, `output` and `updated`. The engine counts the others. */
  readonly counters: Counters;
  readonly hasErrorHop: boolean;
  /** Puts a row out, to be distributed or copied to the next steps. */
  put(row: Row): void;
  /** The output that leads to only one of the next steps. */
  target(stepName: string): Outlet;
  /** Sends a row down the error hop. It throws if there is none, or if the hop's limits are passed. */
  reject(row: Row, rejection: Rejection): void;
}

interface StepInput {
  /** The rows of every hop that is not from an info step. */
  readonly input: InputStream;
  /** The names of the steps that hops come from, in the order of the hops. */
  readonly previousSteps: string[];
  /** The place, in the batch that was read last, of the row that messages name. It is -1 between rows. */
  rowIndex: number;
  /** The rows of one previous step. */
  stream(stepName: string): InputStream;
  /** Has messages name a row of the batch that was read last. */
  setCurrentRow(row: Row): void;
  /** The number, from 1, of the row that messages name. */
  rowNumber(): number | undefined;
  /**
   * A stream for each input path of a mapping, with hops of its own, as in Kettle. `sources` has the step that each path
   * names, or '' for all previous steps. It must be called before any row moves.
   */
  inputPaths(sources: readonly string[]): Pick<InputStream, 'layout' | 'learnLayout' | typeof Symbol.asyncIterator>[];
}

interface StepOutput {
  /** Where `put` puts rows. */
  readonly main: Outlet;
  /** The names of the steps that its hops lead to, without the error hop's. */
  readonly nextSteps: string[];
  /** The steps that its `targetStep` settings name. */
  readonly targetSteps: readonly string[];
  /** Whether any hop but the error hop leaves it. */
  readonly hasTargets: boolean;
  /** Whether a tool or a parent sees the rows that it puts out. */
  readonly isWatched: boolean;
  /** The number of rows in a full batch. */
  readonly batchRows: number;
  /** Whether a full batch has been put. A step that makes many rows of few then calls `flush`. */
  readonly isFull: boolean;
  /** If all its rows only become the lines of one writer, and nothing else sees them, how those are written. */
  readonly nextLines: WriterOptions | undefined;
  leadsTo(stepName: string): boolean;
  /** Tells the next steps the output layout, or tells one of them its own. Later calls are ignored. */
  announce(layout: Layout, target?: string): void;
  /** Tells the layout of the rows that it rejects. Later calls are ignored. */
  announceRejected(layout: Layout): void;
  /** Hands on the rows that were put, without waiting. */
  dispatch(): void;
  /** Hands on the rows that were put, and waits until every hop has room for more. */
  deliver(): Promise<void>;
  /** Does as `deliver`, gives other steps their turn, and throws if the run has been stopped. */
  flush(): Promise<void>;
  /** Puts rows and flushes them, a batch at a time. */
  send(rows: Iterable<Row>): Promise<void>;
  sendChunks(...values: Parameters<SendChunks>): Promise<void>;
  /**
   * For a reader of files, whose size in all decides how many threads it gets. It is 0 if it is not known. `send` does not
   * wait for a file's last chunks, and keeps the decoder of an equal `source`.
   */
  sendingChunks(inputBytes: number, work: (send: SendChunks) => Promise<void>): Promise<void>;
  /** How many times Kettle counts a row as written that is put into these outlets. The default is the main one. */
  writesPerRow(outlets?: readonly Outlet[]): number;
  /** Whether an output field's value can have any effect. It has none if it is always dropped before a step reads it. */
  isFieldKept(name: string): boolean;
}

interface StepDatabases {
  /**
   * Opens a connection, in `start`. When the step ends, an open transaction is committed unless the run has failed. With
   * unique connections, the steps that name a connection share one transaction, which ends with the run.
   */
  connect(connection: ConnectionDefinition): Promise<Database>;
  /** How many rows it may handle next, given what other steps do to the tables in its `effects`. */
  pace(): Promise<Pace>;
  pacedBatches(rules: BatchRules): Promise<PacedBatches>;
  /** Says how to commit its work early, which ends a deadlock with another step. */
  commitsWith(database: Database, commit: () => Promise<void>): void;
}

/** What a step's code can do on the main thread. */
export interface Step extends PureStep, StepInput, StepOutput, StepDatabases {
  readonly node: StepNode;
  /** Its number among the step's copies, from 0. */
  readonly copy: number;
  readonly copies: number;
  readonly log: Log;
  readonly run: Transformation;
  /** The files that the run can name. */
  readonly files: FileSystem;
  /** This copy as other steps see it. */
  readonly status: StepStatus;
  /** Fires when the run fails, aborts or is stopped. Pass it to whatever waits for something outside. */
  readonly signal: AbortSignal;
  /** Runs however the step ends, latest first, and before the next steps see the end of its rows. */
  onClose(closer: (outcome: Outcome) => unknown): void;
  /** Runs after all that `onClose` was given. */
  afterClose(closer: (outcome: Outcome) => unknown): void;
  addResultFile(path: string, comment?: string, type?: ResultFile['type']): void;
  /** Logs an error and stops the run, from outside the step's own flow of control. */
  fail(error: unknown): void;
  /** Waits until other step copies have ended. */
  waitForSteps(others: readonly StepStatus[]): Promise<void>;
  /** Waits until each of the step's other copies has called this too, or has ended. */
  waitForCopies(): Promise<void>;
  /** Awaits something without counting the time as the step's own. */
  idle<T>(promise: Promise<T>): Promise<T>;
  /** A transformation that this step runs. */
  child(definition: TransformationDefinition, options: ChildOptions): Transformation;
}

import type { Database } from '../database/database.js';
import type { ConnectionDefinition } from '../document/connection.js';
import type { StepNode, TransformationDefinition } from '../document/transformation.js';
import type { WriterOptions } from '../formats/delimited/row-writer.js';
import type { FileSystem } from '../io/file-system/file-system.js';
import { isFieldKept } from '../planner/field-use.js';
import type { Variables } from '../project/variables.js';
import type { Log } from '../sdk/log.js';
import type { Counters, ResultFile } from '../sdk/result.js';
import type { ChildOptions, Outcome, StepStatus, Transformation } from '../sdk/run.js';
import type { ChunkOptions, Rejection, SendChunks, Step } from '../sdk/step.js';
import type { BatchRules, InputStream, Outlet, Pace, PacedBatches } from '../sdk/streams.js';
import type { Layout } from '../values/layout.js';
import { platform } from '../values/platform.js';
import type { Row } from '../values/value.js';
import type { StepDatabases } from './database/step-databases.js';
import { inputPaths, type InputPath } from './input-paths.js';
import type { StepCopy, StepHost } from './step-copy.js';
import { takeChunkResult } from './threads/chunk-results.js';
import { sendingChunks } from './threads/chunk-sender.js';
import { nextLinesOf } from './threads/field-needs.js';

/** A step copy as its own code sees it. The interface `Step` describes the members. */
export class StepHandle implements Step {
  readonly name: string;
  readonly node: StepNode;
  readonly copy: number;
  readonly copies: number;
  readonly variables: Variables;
  readonly targetSteps: readonly string[];
  readonly hasErrorHop: boolean;
  readonly counters: Counters;
  readonly log: Log;
  readonly run: Transformation;
  readonly files: FileSystem;
  readonly batchRows: number;
  readonly main: Outlet;
  readonly #step: StepCopy;
  #databases: StepDatabases | undefined;

  constructor(step: StepCopy) {
    const { facts } = step;
    this.name = step.name;
    this.node = facts.node;
    this.copy = facts.copy;
    this.copies = facts.copies;
    this.variables = facts.variables;
    this.targetSteps = facts.targetSteps;
    this.hasErrorHop = facts.errorPolicy !== undefined;
    this.counters = step.counters;
    this.log = step.log;
    this.run = step.run;
    this.files = step.run.files;
    this.batchRows = step.batchRows;
    this.main = step.output.main;
    this.#step = step;
  }

  get signal(): AbortSignal {
    return this.run.signal;
  }

  get status(): StepStatus {
    return this.#step;
  }

  get input(): InputStream {
    return this.#step.input;
  }

  get previousSteps(): string[] {
    return this.#step.previousSteps;
  }

  get rowIndex(): number {
    return this.#step.position.index;
  }

  set rowIndex(index: number) {
    this.#step.position.index = index;
  }

  get nextSteps(): string[] {
    return this.#step.mainRoutes.map(({ target }) => target);
  }

  get hasTargets(): boolean {
    return this.#step.hasTargets;
  }

  get isWatched(): boolean {
    return this.#step.isWatched;
  }

  get isFull(): boolean {
    return this.main.size >= this.batchRows;
  }

  get nextLines(): WriterOptions | undefined {
    return nextLinesOf(this.#step);
  }

  stream(stepName: string): InputStream {
    return this.#step.stream(stepName);
  }

  inputPaths(sources: readonly string[]): InputPath[] {
    return inputPaths(this.#step, sources);
  }

  setCurrentRow(row: Row): void {
    this.rowIndex = this.#step.position.batch.indexOf(row);
  }

  rowNumber(): number | undefined {
    return this.#step.position.rowNumber();
  }

  put(row: Row): void {
    this.main.put(row);
  }

  target(stepName: string): Outlet {
    return this.#step.output.target(stepName);
  }

  leadsTo(stepName: string): boolean {
    return this.#step.output.routeTo(stepName) !== undefined;
  }

  reject(row: Row, rejection: Rejection): void {
    this.#step.reject(row, rejection);
  }

  announce(layout: Layout, target?: string): void {
    this.#step.announce(layout, target);
  }

  announceRejected(layout: Layout): void {
    this.#step.announceRejected(layout);
  }

  dispatch(): void {
    this.#step.dispatch();
  }

  deliver(): Promise<void> {
    return this.#step.deliver();
  }

  flush(): Promise<void> {
    return this.#step.flush();
  }

  async send(rows: Iterable<Row>): Promise<void> {
    for (const row of rows) {
      this.put(row);
      if (this.isFull) await this.flush();
    }
    await this.flush();
  }

  sendChunks(chunks: AsyncIterable<Buffer> | Iterable<Buffer>, source: unknown, options?: ChunkOptions): Promise<void> {
    return this.sendingChunks(0, (send) => send(chunks, source, options));
  }

  sendingChunks(inputBytes: number, work: (send: SendChunks) => Promise<void>): Promise<void> {
    return sendingChunks(this.#step, this, inputBytes, work);
  }

  writesPerRow(outlets: readonly Outlet[] = [this.main]): number {
    const routes = outlets.flatMap((outlet) => this.#step.output.routesOf(outlet));
    if (this.node.distributes || routes.some(({ partitioning }) => partitioning)) return 1;
    return Math.max(1, routes.flatMap(({ hops }) => hops).length);
  }

  isFieldKept(name: string): boolean {
    const feeding = this.#step.run.steps.filter(({ feedsParent }) => feedsParent).map(({ planned }) => planned);
    return isFieldKept(this.#step.planned, name, (step) => feeding.includes(step));
  }

  async connect(connection: ConnectionDefinition): Promise<Database> {
    return (await this.#loadDatabases()).connect(connection);
  }

  async pace(): Promise<Pace> {
    return (this.#databases ?? (await this.#loadDatabases())).pace();
  }

  async pacedBatches(rules: BatchRules): Promise<PacedBatches> {
    return (await this.#loadDatabases()).pacedBatches(rules);
  }

  commitsWith(database: Database, commit: () => Promise<void>): void {
    this.#databases?.commitsWith(database, commit);
  }

  onClose(closer: (outcome: Outcome) => unknown): void {
    this.#step.closers.unshift(closer);
  }

  afterClose(closer: (outcome: Outcome) => unknown): void {
    this.#step.closers.push(closer);
  }

  addResultFile(path: string, comment = '', type: ResultFile['type'] = 'GENERAL'): void {
    const origins = { origin: this.name, parentOrigin: this.run.definition.name };
    this.run.result.files.set(path, { path, type, ...origins, comment, time: platform.now() });
  }

  fail(error: unknown): void {
    this.#step.run.fail(this.#step, error);
  }

  waitForSteps(others: readonly StepStatus[]): Promise<void> {
    const awaited = this.#step.run.steps.filter((step) => others.includes(step));
    return this.#waitUntilNoneOf(() => awaited.filter(({ finishedAt }) => !finishedAt));
  }

  waitForCopies(): Promise<void> {
    const { run } = this.#step;
    this.#step.awaitsCopies = true;
    run.wakeAll();
    return this.#waitUntilNoneOf(() =>
      run.copiesOf(this.name).filter((each) => !each.finishedAt && !each.awaitsCopies),
    );
  }

  idle<T>(promise: Promise<T>): Promise<T> {
    return this.#step.waiter.idle(promise);
  }

  child(definition: TransformationDefinition, options: ChildOptions): Transformation {
    const step = this.#step;
    const { isPart, passesThrough, feeds = [] } = options;
    const child = this.run.child(definition, options) as StepHost;
    if (isPart) step.hasPart = true;
    if (passesThrough)
      step.passage = {
        ...passesThrough,
        child,
        feedName: feeds[0].name,
        take: (result) => takeChunkResult(step, result),
      };
    return child;
  }

  #waitUntilNoneOf(busySteps: () => StepCopy[]): Promise<void> {
    return this.#step.waitFor(() => !busySteps().length, busySteps);
  }

  /** A run without a database step never loads this code. */
  async #loadDatabases(): Promise<StepDatabases> {
    const { StepDatabases } = await import('./database/step-databases.js');
    return (this.#databases ??= new StepDatabases(this.#step));
  }
}

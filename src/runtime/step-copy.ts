import type { StepNode } from '../document/transformation.js';
import { logFlow } from '../io/process/log-flow.js';
import { tuning } from '../io/tuning.js';
import type { PlannedStep, Route, StepFacts } from '../planner/planned-step.js';
import { rejectsOutput, type StepDefinition } from '../sdk/define-step.js';
import type { Rename } from '../sdk/field-flow.js';
import type { Log } from '../sdk/log.js';
import { newCounters } from '../sdk/result.js';
import type { Outcome, RowWatcher, StepStatus, Transformation } from '../sdk/run.js';
import type { Rejection } from '../sdk/step.js';
import { EnoughRows, Stopped } from '../sdk/stopping.js';
import type { Layout } from '../values/layout.js';
import { sameName } from '../values/names.js';
import { ValueError, type Row } from '../values/value.js';
import { HopReader, type ReadingStep, type ResultTaker } from './hop-reader.js';
import type { Hop, HopEnd } from './hop.js';
import { RowPosition } from './row-position.js';
import type { Runtime } from './runtime.js';
import { StepOutput } from './step-output.js';
import type { ThreadWork } from './threads/segment.js';
import { Waiter } from './waiter.js';

/** A running transformation, as its step copies see it. */
export interface StepHost extends Transformation {
  readonly runtime: Runtime;
  /** No other run of the process has the same. */
  readonly serial: number;
  readonly steps: readonly StepCopy[];
  /** The transformation that it is a part of, as a mapping's is, or else itself. */
  readonly whole: StepHost;
  /** Of a whole transformation, all its parts. */
  readonly parts: StepHost[];
  copiesOf(stepName: string): StepCopy[];
  /** Logs a step's error and stops the run. */
  fail(step: StepCopy, error: unknown): void;
  /** Has every step copy look again at what it waits for. */
  wakeAll(): void;
}

/** The way of a step's rows through the transformation that it runs. */
interface Passage extends ResultTaker {
  child: StepHost;
  /** The name of the child's step that puts out those rows. */
  feedName: string;
  renames: readonly Rename[];
}

/** The state of one running copy of a step. The step's own code sees only a `StepHandle`. */
export class StepCopy implements StepStatus, ReadingStep {
  readonly name: string;
  /** Only the copies of one step have the same. */
  readonly key: string;
  readonly facts: StepFacts;
  readonly log: Log;
  readonly batchRows: number;
  readonly counters = newCounters();
  readonly waiter = new Waiter();
  readonly position = new RowPosition();
  readonly inputHops: Hop<StepCopy>[] = [];
  readonly output: StepOutput<Hop<StepCopy>>;
  readonly closers: ((outcome: Outcome) => unknown)[] = [];
  state: StepStatus['state'] = 'waiting';
  startedAt = 0;
  finishedAt = 0;
  rejectedLayout: Layout | undefined;
  failedRow: StepStatus['failedRow'];
  isSetUp = false;
  /** It is set once the step is created, if other threads can do its work. */
  threadWork: ThreadWork | undefined;
  /** The time that its work has taken in a parallel segment, on any thread. */
  segmentMillis = 0;
  /** The time that it took to start, such as to connect or to run SQL before any row moves. */
  startMillis = 0;
  chunksPassed = 0;
  /** Whether its rows go on to a step of the parent, as those of a mapping's output do. */
  feedsParent = false;
  /** Whether it runs a transformation as a part of its own, as a mapping does. */
  hasPart = false;
  /** It is set if the step does nothing but send its rows through a mapping. */
  passage: Passage | undefined;
  /** Whether it has come to wait for the step's other copies. */
  awaitsCopies = false;
  #input: HopReader | undefined;
  readonly #streams = new Map<string, HopReader>();
  readonly #watchers: RowWatcher[] = [];

  constructor(
    readonly run: StepHost,
    readonly planned: PlannedStep,
  ) {
    this.name = planned.name;
    this.key = `${run.serial} ${this.name}`;
    this.facts = planned.facts;
    this.log = run.log.child(`${this.name}.${this.copy}`);
    this.batchRows = Math.min(tuning.batchRows, run.definition.rowSetSize);
    this.output = new StepOutput(this.counters, this.node.distributes);
  }

  get node(): StepNode {
    return this.facts.node;
  }

  get type(): StepDefinition {
    return this.facts.type;
  }

  get copy(): number {
    return this.facts.copy;
  }

  /** Whether its run has failed, has aborted or has been stopped. */
  get isStopped(): boolean {
    return this.run.state !== 'running';
  }

  get isInSafeMode(): boolean {
    return this.run.runtime.safeMode ?? false;
  }

  get isStateless(): boolean {
    return this.threadWork?.role === 'stateless' && !this.threadWork.lastValues;
  }

  get isWatched(): boolean {
    return this.#watchers.length > 0;
  }

  /** The step at which its passage through a mapping begins. */
  get partEntry(): StepCopy | undefined {
    return this.passage?.child.copiesOf(this.passage.feedName).at(0);
  }

  /** The step of the parent whose passage ends at this one, if nothing else watches its rows. */
  get returnsTo(): StepCopy | undefined {
    const { parent } = this.run;
    if (!this.feedsParent || this.#watchers.length > 1 || this.facts.copies > 1 || parent?.kind !== 'transformation')
      return undefined;
    return (parent as StepHost).steps.find(({ passage }) => passage?.child === this.run);
  }

  get busyMillis(): number {
    const elapsed = this.startedAt && (this.finishedAt || performance.now()) - this.startedAt;
    return Math.max(0, this.startMillis + elapsed - this.waiter.waitedMillis) + this.segmentMillis;
  }

  get databaseMillis(): number {
    return Math.max(0, Math.min(this.waiter.databaseMillis, this.busyMillis));
  }

  get inputLayout(): Layout {
    return this.input.layout;
  }

  get outputLayout(): Layout | undefined {
    return this.output.main.layout;
  }

  get rejectsOutput(): boolean {
    return rejectsOutput(this.type, this.facts.settings);
  }

  /** Its routes, without the error hop. */
  get mainRoutes(): Route<Hop<StepCopy>>[] {
    return this.output.routesOf(this.output.main);
  }

  get hasTargets(): boolean {
    return this.output.routes.some(({ isErrorHop }) => !isErrorHop);
  }

  /** The names of the steps that hops come from, in the order of the hops. */
  get previousSteps(): string[] {
    return [...new Set(this.inputHops.map((hop) => hop.from.name))];
  }

  get input(): HopReader {
    this.#input ??= this.#readerOf((from) => !this.facts.infoSteps.includes(from));
    return this.#input;
  }

  stream(stepName: string): HopReader {
    const previous = this.previousSteps;
    const name = previous.includes(stepName) ? stepName : previous.find((each) => sameName(each, stepName));
    if (name === undefined) throw new Error(`No enabled hop comes from the step "${stepName}".`);
    const stream = this.#streams.get(name) ?? this.#readerOf((from) => from === name);
    this.#streams.set(name, stream);
    return stream;
  }

  announce(layout: Layout, target?: string): void {
    const { output } = this;
    if (target !== undefined) return output.announce(output.target(target), layout);
    output.announce(output.main, layout, this.type.targetLayout ? this.facts.targetSteps : []);
    if (this.rejectsOutput || !this.input.isConnected) this.announceRejected(layout);
  }

  announceRejected(layout: Layout): void {
    this.rejectedLayout ??= layout;
    const described = this.facts.errorPolicy?.layout(this.rejectedLayout);
    if (described) this.output.announce(this.output.errors, described);
  }

  reject(row: Row, rejection: Rejection): void {
    const { output, counters, rejectedLayout: layout } = this;
    const { errorPolicy } = this.facts;
    if (!errorPolicy || !layout) throw new ValueError(rejection.description, rejection.fields);
    const values = layout.fields.map((_, index) => row[index] ?? null);
    for (const watcher of this.#watchers) watcher.onRejected?.(values.slice(), layout);

    // As in Kettle, rows that have no hop to go down are dropped and not counted.
    if (!output.routes.some(({ isErrorHop }) => isErrorHop)) return;
    output.errors.put([...values, ...errorPolicy.describe(rejection)]);
    errorPolicy.enforce(++counters.rejected, () => this.position.rowNumber(row) ?? (counters.read || counters.input));
  }

  watch(watcher: RowWatcher): void {
    this.#watchers.push(watcher);
    this.output.main.watched ??= [];
  }

  /** Hands on the rows that were put, without waiting. */
  dispatch(): void {
    const { main, targets } = this.output;
    const watched = main.watched?.splice(0);
    if (watched?.length) {
      const layout = main.layout ?? [...targets.values()].find((outlet) => outlet.size)?.layout;
      if (layout) for (const watcher of this.#watchers) watcher.onRows(watched, main.watchedLayout ?? layout);
    }
    this.output.dispatch();
  }

  /** Hands on the rows that were put, and waits until every hop has room for more. */
  async deliver(): Promise<void> {
    this.dispatch();
    for (const watcher of this.#watchers) if (watcher.ready) await this.waiter.idle(watcher.ready());
    for (const { hops } of this.output.routes) {
      for (const hop of hops) if (!hop.hasRoom) await this.#waitForRoom(hop);
    }
  }

  /** Delivers the rows that were put, and gives other steps and signals their turn. */
  async flush(): Promise<void> {
    await this.deliver();
    await this.waiter.idle(logFlow.giveWay(this.run));
    if (this.run.state === 'failed' || (this.isStopped && !this.input.hasBatch)) throw new Stopped();
    if (this.run.sourcesStopped && !this.inputHops.length) throw new EnoughRows();
  }

  /** Waits for a state of other step copies. It is looked at again whenever one of this copy's hops changes, or any copy ends. */
  async waitFor(isOver: () => boolean, others: () => readonly HopEnd[], spill?: () => void): Promise<void> {
    const on = (): Waiter[] => others().map((other) => other.waiter);
    await this.waiter.until({ isOver: () => this.run.state === 'failed' || isOver(), on, spill });
    if (this.run.state === 'failed') throw new Stopped();
  }

  #waitForRoom(hop: Hop): Promise<void> {
    const hasRoom = (): boolean => hop.hasRoom;
    const spill = (): void => hop.spill();
    return this.waitFor(hasRoom, () => [hop.to], spill);
  }

  #readerOf(takes: (from: string) => boolean): HopReader {
    const hops = this.inputHops.filter((hop) => takes(hop.from.name));
    return new HopReader(hops, this);
  }
}

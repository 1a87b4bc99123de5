import type { FileSystem } from '../io/file-system/file-system.js';
import { tuning } from '../io/tuning.js';
import { stepNamed, type StepNode } from '../document/transformation.js';
import type { Variables } from '../project/variables.js';
import type { Layout } from '../values/layout.js';
import { platform } from '../values/platform.js';
import { ValueError, type Row } from '../values/value.js';
import { rejectsOutput, type StepDefinition } from '../sdk/define-step.js';
import { ErrorPolicy } from './error-hop.js';
import { Stopped } from './execution.js';
import type { Hop } from './hop.js';
import { InputStream } from './input-stream.js';
import { logFlow } from '../io/log-flow.js';
import type { Log } from '../sdk/log.js';
import { Outlet } from '../sdk/outlet.js';
import { PureStep, type Rejection } from './pure-step.js';
import type { ResultFile } from '../sdk/result.js';
import { router, type Route, type Router } from './router.js';
import { readSettings, type Schema, type SettingsOf } from '../document/settings.js';
import { sendChunks, type PieceOptions } from './threads/pieces.js';
import type { Portable } from './threads/stretch.js';
import type { TransformationRun } from './transformation-run.js';
import { Waiter } from './waiter.js';

/** `aborted` is a stop that the transformation asked for itself: what was written so far is kept. */
export type Outcome = 'done' | 'aborted' | 'failed';

/** Sees copies of the rows that a step puts out or rejects. */
export interface RowWatcher {
  onRows(rows: Row[], layout: Layout): void;
  onRejected?(row: Row, layout: Layout): void;
  /** Holds the step back until the watcher has room for more. */
  ready?(): Promise<void>;
}

/** Ends a source as if it had no more rows. */
export class EnoughRows extends Error {}

/** One running copy of a step: what its code can do on the main thread. */
export class StepCopy extends PureStep {
  readonly log: Log;
  readonly settings: SettingsOf<Schema>;
  readonly waiter = new Waiter();
  readonly batchRows: number;
  readonly inputHops: Hop[] = [];
  readonly routes: Route[] = [];
  readonly closers: ((outcome: Outcome) => unknown)[] = [];
  /** The steps that the settings name as info steps and as targets. */
  readonly infoSteps: string[] = [];
  readonly targetSteps: string[] = [];
  state: 'waiting' | 'running' | Outcome = 'waiting';
  startedAt = 0;
  finishedAt = 0;
  /** The time that its work took in a stretch, on any thread. */
  stretchMillis = 0;
  shortcutsPassed = 0;
  /** Whether its rows go on to the parent's step, as those of a mapping do. */
  isTapped = false;
  /** The batch in hand and the place in it, or -1, from which messages and error limits get a row's number. */
  currentBatch: readonly Row[] = [];
  rowIndex = -1;
  /** The rows read before that batch. */
  rowsBefore = 0;
  /** Set once the step is created, if other threads can do its work. */
  portable: Portable | undefined;
  /** The layout of the rows it rejects. */
  rejectedLayout: Layout | undefined;
  readonly #errors = new Outlet();
  readonly #errorPolicy: ErrorPolicy | undefined;
  readonly #routers = new Map<Outlet, Router>();
  readonly #streams = new Map<string | undefined, InputStream>();
  readonly #watchers: RowWatcher[] = [];

  constructor(
    readonly run: TransformationRun,
    readonly node: StepNode,
    readonly definition: StepDefinition,
    /** From 0. */
    readonly copy: number,
    readonly copies: number,
    variables: Variables,
  ) {
    super(node.name, variables);
    this.log = run.log.child(`${node.name}.${copy}`);
    this.batchRows = Math.min(tuning.batchRows, run.definition.rowSetSize);
    this.#errorPolicy = node.errorHandling && new ErrorPolicy(node.errorHandling, variables);
    run.runtime.outputGuard?.verifySettings(definition.settings, node.xml, variables);
    this.settings = readSettings(definition.settings, node.xml, {
      onRead: ({ kind }, value) => {
        if (kind === 'path' && value) run.warnOfUnsetVariables(value as string, this.log);
        const names = kind === 'info step' ? this.infoSteps : kind === 'target step' ? this.targetSteps : undefined;
        if (value) names?.push(this.#spelling(value as string));
      },
      ...run.settingsScope(variables),
    });
    definition.verify?.(this.settings);
  }

  /** Fires when the run fails, aborts or is stopped. Pass it to whatever waits on the outside. */
  get signal(): AbortSignal {
    return this.run.signal;
  }

  /** The files that the run can name. */
  get files(): FileSystem {
    return this.run.runtime.files;
  }

  get rejectsOutput(): boolean {
    return rejectsOutput(this.definition, this.settings);
  }

  get hasErrorHop(): boolean {
    return this.#errorPolicy !== undefined;
  }

  /** Whether any hop but the error hop leaves it. */
  get hasTargets(): boolean {
    return this.routesOf(this.main).length > 0;
  }

  get isWatched(): boolean {
    return this.#watchers.length > 0;
  }

  /** Whether a batch's worth of rows has been put. A step that makes many rows of few then calls `flush`. */
  get isFull(): boolean {
    return this.main.rows.length >= this.batchRows;
  }

  /** The time it has spent on its own work, waits for other steps left out. */
  get busyMillis(): number {
    const elapsed = this.startedAt && (this.finishedAt || performance.now()) - this.startedAt;
    return Math.max(0, elapsed - this.waiter.waitedMillis) + this.stretchMillis;
  }

  get place(): Pick<StepCopy, 'currentBatch' | 'rowIndex' | 'rowsBefore'> {
    return { currentBatch: this.currentBatch, rowIndex: this.rowIndex, rowsBefore: this.rowsBefore };
  }

  /** The rows of every hop that is not from an info step. */
  get input(): InputStream {
    return this.#stream(undefined, (hop) => !this.infoSteps.includes(hop.from.name));
  }

  /** The rows of one previous step. */
  stream(stepName: string): InputStream {
    const name = this.#spelling(stepName);
    const stream = this.#stream(name, (hop) => hop.from.name === name);
    if (!stream.isConnected) throw new Error(`No enabled hop comes from the step "${stepName}".`);
    return stream;
  }

  target(stepName: string): Outlet {
    const name = this.#spelling(stepName);
    let outlet = this.targets.get(name);
    if (outlet) return outlet;
    if (!this.leadsTo(name)) throw new Error(`No enabled hop leads to the step "${stepName}".`);
    this.targets.set(name, (outlet = new Outlet()));
    outlet.watched = this.main.watched;
    return outlet;
  }

  leadsTo(stepName: string): boolean {
    return this.routes.some((route) => route.target === this.#spelling(stepName));
  }

  /** Tells the next steps the output layout, or one of them its own. Only the first word counts. */
  announce(layout: Layout, target?: string): void {
    const outlet = target === undefined ? this.main : this.target(target);
    outlet.layout ??= layout;
    const ownLayouts = target === undefined && this.definition.targetLayout ? this.targetSteps : [];
    for (const route of this.routesOf(outlet)) {
      if (!ownLayouts.includes(route.target)) for (const hop of route.hops) hop.announce(layout);
    }
    if (outlet === this.main && (this.rejectsOutput || !this.input.isConnected)) this.announceRejected(layout);
  }

  announceRejected(layout: Layout): void {
    this.rejectedLayout ??= layout;
    const described = (this.#errors.layout ??= this.#errorPolicy?.layout(layout));
    if (described)
      for (const route of this.routesOf(this.#errors)) for (const hop of route.hops) hop.announce(described);
  }

  reject(row: Row, rejection: Rejection): void {
    const layout = this.rejectedLayout;
    if (!this.#errorPolicy || !layout) throw new ValueError(rejection.description, rejection.fields);
    const values = layout.fields.map((_, index) => row[index] ?? null);
    for (const watcher of this.#watchers) watcher.onRejected?.(values.slice(), layout);
    // As in Kettle, rows that have no hop to go down are dropped and not counted.
    if (!this.routesOf(this.#errors).length) return;
    this.#errors.put([...values, ...this.#errorPolicy.describe(rejection)]);
    this.#errorPolicy.enforce(
      ++this.counters.rejected,
      () => this.rowNumber(row) ?? (this.counters.read || this.counters.input),
    );
  }

  /** The number, from 1, of the row in hand or of a given one of the current batch. */
  rowNumber(row?: Row): number | undefined {
    const index = this.rowIndex >= 0 || !row ? this.rowIndex : this.currentBatch.indexOf(row);
    return index < 0 ? undefined : this.rowsBefore + index + 1;
  }

  /** Hands on the rows that were put, waits for room, and gives other steps and signals their turn. */
  async flush(): Promise<void> {
    await this.deliver();
    await this.waiter.idle(logFlow.giveWay(this.signal));
    if (this.run.state === 'failed' || (this.signal.aborted && !this.input.hops.some((hop) => hop.hasBatch)))
      throw new Stopped();
    if (this.run.sourcesStopped && !this.inputHops.length) throw new EnoughRows();
  }

  /** Puts rows and flushes them, a batch at a time. */
  async send(rows: Iterable<Row>): Promise<void> {
    for (const row of rows) {
      this.put(row);
      if (this.isFull) await this.flush();
    }
    await this.flush();
  }

  /**
   * Has the step's `decoder` turn each piece into rows, on other threads too if there is enough to do. `source` is the
   * plain data that it needs about these pieces. With `inOrder`, every piece is decoded here, one after another.
   */
  sendChunks(
    pieces: AsyncIterable<Buffer> | Iterable<Buffer>,
    source: unknown,
    options: PieceOptions = {},
  ): Promise<void> {
    return sendChunks(this, pieces, source, options);
  }

  /** Runs when the step ends, however it ends, latest first, and before the next steps see the end of its rows. */
  onClose(closer: (outcome: Outcome) => unknown): void {
    this.closers.unshift(closer);
  }

  addResultFile(path: string, comment = '', type: ResultFile['type'] = 'GENERAL'): void {
    const origins = { origin: this.name, parentOrigin: this.run.definition.name };
    this.run.result.files.set(path, { path, type, ...origins, comment, time: platform.now() });
  }

  /** Waits for a state of other step copies, which is looked at again whenever a hop of this one or a copy ends. */
  async waitFor(isOver: () => boolean, others: () => StepCopy[], relieve?: () => void): Promise<void> {
    const on = (): Waiter[] => others().map((other) => other.waiter);
    await this.waiter.until({ isOver: () => this.run.state === 'failed' || isOver(), on, relieve });
    if (this.run.state === 'failed') throw new Stopped();
  }

  watch(watcher: RowWatcher): void {
    this.#watchers.push(watcher);
    this.main.watched ??= [];
  }

  /** The routes that an outlet's rows take. */
  routesOf(outlet: Outlet): Route[] {
    const errorTarget = this.node.errorHandling && this.#spelling(this.node.errorHandling.target);
    if (outlet === this.main) return this.routes.filter(({ target }) => target !== errorTarget);
    return this.routes.filter(({ target }) =>
      outlet === this.#errors ? target === errorTarget : this.targets.get(target) === outlet,
    );
  }

  /** Hands on the rows that were put, without waiting. */
  dispatch(): void {
    const watched = this.main.watched?.splice(0);
    const layout = this.main.layout ?? [...this.targets.values()].find((outlet) => outlet.rows.length)?.layout;
    if (watched?.length && layout)
      for (const watcher of this.#watchers) watcher.onRows(watched, this.main.watchedLayout ?? layout);
    this.counters.written += this.#route(this.main);
    for (const outlet of this.targets.values()) this.counters.written += this.#route(outlet);
    this.#route(this.#errors);
  }

  /** Hands on the rows that were put, and waits until every hop has room for more. */
  async deliver(): Promise<void> {
    this.dispatch();
    for (const watcher of this.#watchers) if (watcher.ready) await this.waiter.idle(watcher.ready());
    for (const { hops } of this.routes) {
      for (const hop of hops)
        if (!hop.hasRoom)
          await this.waitFor(
            () => hop.hasRoom,
            () => [hop.to],
            () => hop.spill(),
          );
    }
  }

  #route(outlet: Outlet): number {
    const rows = outlet.take();
    if (!rows.length) return 0;
    let route = this.#routers.get(outlet);
    if (!route) {
      const layout = outlet.layout ?? this.main.layout;
      if (!layout) throw new Error('The step put out rows before it announced their layout.');
      this.#routers.set(
        outlet,
        (route = router(
          this.routesOf(outlet),
          outlet === this.main ? this.node.distributes : !outlet.copiesRows,
          layout,
        )),
      );
    }
    return route(rows);
  }

  #stream(key: string | undefined, takes: (hop: Hop) => boolean): InputStream {
    if (!this.#streams.has(key)) this.#streams.set(key, new InputStream(this.inputHops.filter(takes), this));
    return this.#streams.get(key) as InputStream;
  }

  #spelling(stepName: string): string {
    return stepNamed(this.run.definition, stepName)?.name ?? stepName;
  }
}

import { describePlace, messageOf } from '../values/errors.js';
import { stepNamed, type TransformationDefinition } from '../document/transformation.js';
import type { StepDefinition } from '../sdk/define-step.js';
import { Execution, isStop, Stopped, type RunOptions } from './execution.js';
import { addCounters, newCounters, Result, type Counters } from '../sdk/result.js';
import { rowLogger } from './row-log.js';
import type { RowWatcher, StepCopy } from './step-copy.js';
import { closeStep, driveStep } from './step-driver.js';
import { wireSteps } from './wiring.js';
import { cluster, type RunEnd } from './workers.js';

export interface TransformationOptions extends RunOptions {
  /** Definitions to run in place of the steps with these names: how rows get in and out of a mapping or a test. */
  replacements?: ReadonlyMap<string, StepDefinition>;
  /** Watchers for the steps with these names. */
  watchers?: readonly (readonly [string, RowWatcher])[];
  /** Runs only this copy of each step, while other machines run the rest. */
  partition?: number;
  /** Whether its steps run alongside those of its parent, as a mapping's do. */
  isPart?: boolean;
  /** Called once every step has started. No row moves until it is over. */
  onReady?: () => Promise<void>;
}

/** Runs every step of a transformation at once, each waiting only for its hops. */
export class TransformationRun extends Execution<TransformationDefinition> {
  readonly kind = 'transformation';
  /** Steps add their result rows and files here. */
  readonly result = new Result();
  /** Whether a step has given result rows, even none, which then replace the previous entry's. */
  setsResultRows = false;
  steps: StepCopy[] = [];
  /** A run that is stopped from outside counts as failed: its unfinished work is undone. */
  state: 'running' | 'aborted' | 'failed' = 'running';
  /** False if it failed before any row could move. */
  hasStarted = false;
  sourcesStopped = false;
  readonly #options: TransformationOptions;
  #undoing: AbortController | undefined;

  constructor(definition: TransformationDefinition, options: TransformationOptions) {
    super(definition, options);
    this.#options = options;
  }

  /** Like `signal`, but an abort does not fire it: what is on its way out is then still to be delivered. */
  get undoing(): AbortSignal {
    this.#undoing ??= new AbortController();
    if (this.state === 'failed') this.#undoing.abort(new Stopped());
    return this.#undoing.signal;
  }

  /** The transformation that this one is a part of, or else itself. */
  get whole(): TransformationRun {
    return this.#options.isPart && this.parent?.kind === 'transformation' ? this.parent.whole : this;
  }

  copiesOf(stepName: string): StepCopy[] {
    const node = stepNamed(this.definition, stepName);
    return this.steps.filter((step) => step.node === node);
  }

  /** A transformation that is part of an aborted one keeps what it wrote, as that one does. */
  override stop(): void {
    if (this.parent?.kind === 'transformation' && this.parent.state === 'aborted') this.abort();
    else this.#halt('failed');
  }

  /** Stops at a step's request. Rows already in hops are still handled, and what has been written is kept. */
  abort(): void {
    if (this.state === 'running') this.#halt('aborted');
  }

  /** Ends the input steps as if they had no more rows. */
  stopSources(): void {
    this.sourcesStopped = true;
  }

  /** Logs a step's error and stops the run. */
  fail(step: StepCopy, error: unknown): void {
    const row = step.rowNumber();
    const message = `${row ? `Row ${row}: ` : ''}${messageOf(error)}`;
    step.log.error(`${message} (${describePlace({ file: this.definition.file, line: step.node.xml.line })})`);
    if (error instanceof Error && error.stack) step.log.write('Debug', error.stack);
    step.counters.errors++;
    this.failure ??= { step: step.name, message };
    this.#halt('failed');
  }

  /** Its errors so far, and the rows of the steps that its log table's settings name. */
  counted(): Counters {
    const total = newCounters();
    for (const { counter, step } of this.definition.countedSteps)
      for (const { counters } of this.copiesOf(step)) total[counter] += counters[counter];
    total.errors = this.steps.reduce((sum, step) => sum + step.counters.errors, 0);
    return total;
  }

  wakeAll(): void {
    for (const step of this.steps) step.waiter.wake();
  }

  protected async perform(): Promise<Result> {
    this.log.basic(`Dispatching started for transformation [${this.definition.name}]`);
    const partitions = this.parent?.kind !== 'transformation' && cluster.workers?.runPartitions(this);
    if (partitions) return this.#takeOn(await partitions);
    await this.openLogTables();
    this.steps = await wireSteps(this, this.#options.replacements, this.#options.partition);
    for (const [name, watcher] of this.#options.watchers ?? [])
      for (const step of this.copiesOf(name)) {
        step.watch(watcher);
        step.isTapped = true;
      }
    if (this.log.shows('Rowlevel')) for (const step of this.steps) step.watch(rowLogger(step.log));
    for (const observer of this.runtime.observers) observer.runStarted?.(this);
    const started = await Promise.all(this.steps.map((step) => this.#start(step)));
    if (this.state !== 'failed') await this.#options.onReady?.();
    this.hasStarted = this.state !== 'failed';
    await Promise.all(
      this.steps.map((step, i) => (this.hasStarted ? driveStep(step, started[i]) : closeStep(step, 'failed'))),
    );

    const { result } = this;
    addCounters(result.counters, this.counted());
    result.ok = result.counters.errors === 0;
    result.stopped = this.state !== 'running';
    if (result.ok) return result;
    if (this.hasStarted) this.log.minimal('Transformation detected one or more steps with errors.');
    else this.log.error('We failed to initialize at least one step.  Execution can not begin!');
    return result;
  }

  #takeOn({ result, setsResultRows, failure }: RunEnd): Result {
    Object.assign(this, { setsResultRows, failure, hasStarted: true });
    return result;
  }

  async #start(step: StepCopy): Promise<unknown> {
    try {
      return await step.definition.start?.({ settings: step.settings, step });
    } catch (error) {
      if (!isStop(error)) this.fail(step, error);
      return undefined;
    }
  }

  #halt(state: 'aborted' | 'failed'): void {
    this.state = state;
    super.stop();
    if (state === 'failed') this.#undoing?.abort(new Stopped());
    this.wakeAll();
  }
}

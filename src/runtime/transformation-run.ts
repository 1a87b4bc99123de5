import { stepNamed, type TransformationDefinition } from '../document/transformation.js';
import { involvesOthers } from '../planner/effects.js';
import { planTransformation } from '../planner/plan-transformation.js';
import { exposeSecrets } from '../project/secrets.js';
import { cluster, type RunEnd } from '../sdk/cluster.js';
import { addCounters, Result } from '../sdk/result.js';
import { countersOf, type Transformation } from '../sdk/run.js';
import { withValues } from '../values/conform.js';
import { describePlace, messageOf } from '../values/errors.js';
import { Execution } from './execution.js';
import { withFeeds } from './feeds.js';
import { rowLogger } from './row-log.js';
import type { RunOptions } from './runtime.js';
import type { StepCopy, StepHost } from './step-copy.js';
import { closeStep, driveStep, startStep } from './step-driver.js';
import { StopSignal } from './stop-signal.js';
import { wireSteps } from './wiring.js';

let lastSerial = 0;

/** Runs every step of a transformation at once, each waiting only for its hops. */
export class TransformationRun extends Execution<TransformationDefinition> implements StepHost {
  readonly kind = 'transformation';
  readonly serial = ++lastSerial;
  readonly result = new Result();
  readonly whole: StepHost;
  readonly parts: StepHost[] = [];
  setsResultRows = false;
  steps: StepCopy[] = [];
  state: Transformation['state'] = 'running';
  hasStarted = false;
  sourcesStopped = false;
  readonly #options: RunOptions;
  readonly #replacements: RunOptions['replacements'];
  readonly #undoing = new StopSignal();

  constructor(definition: TransformationDefinition, options: RunOptions) {
    const fed = options.feeds && withFeeds(definition, options.feeds);
    super(fed?.definition ?? definition, options);
    this.#options = options;
    this.#replacements = fed?.replacements ?? options.replacements;
    this.whole = options.isPart && this.parent instanceof TransformationRun ? this.parent.whole : this;
    if (this.whole !== this) this.whole.parts.push(this);
  }

  protected get self(): Transformation {
    return this;
  }

  get undoing(): AbortSignal {
    return this.#undoing.signal;
  }

  copiesOf(stepName: string): StepCopy[] {
    const node = stepNamed(this.definition, stepName);
    return this.steps.filter((step) => step.node === node);
  }

  /** A transformation that an aborted one runs keeps what it wrote, as that one does. */
  override stop(): void {
    if (this.parent?.kind === 'transformation' && this.parent.state === 'aborted') this.abort();
    else this.#halt('failed');
  }

  abort(): void {
    if (this.state === 'running') this.#halt('aborted');
  }

  stopSources(): void {
    this.sourcesStopped = true;
  }

  fail(step: StepCopy, error: unknown): void {
    const number = step.position.rowNumber();
    const row = step.position.batch[step.position.index];
    const layout = step.input.batchLayout;
    // A row that was packed for a database no longer has its fields.
    if (number && Array.isArray(row)) step.failedRow ??= { number, row: withValues(row, layout), layout };
    const message = `${number ? `Row ${number}: ` : ''}${messageOf(error)}`;
    step.log.error(`${message} (${describePlace({ file: this.definition.file, line: step.node.xml.line })})`);
    if (error instanceof Error && error.stack) step.log.write('Debug', error.stack);
    step.counters.errors++;
    this.failure ??= { step: step.name, message };
    this.#halt('failed');
  }

  wakeAll(): void {
    for (const step of this.steps) step.waiter.wake();
  }

  protected async perform(): Promise<Result> {
    this.log.basic(`Dispatching started for transformation [${this.definition.name}]`);
    const partitions = this.parent?.kind !== 'transformation' && cluster.workers?.runPartitions(this);
    const partitionsEnd = partitions && (await partitions);
    if (partitionsEnd) return this.#takeResult(partitionsEnd);

    await this.openLogTables();
    await this.#createSteps();
    for (const observer of this.runtime.observers) observer.runStarted?.(this);

    const started = await Promise.all(this.steps.map(startStep));
    if (this.state !== 'failed') await this.#options.onReady?.();
    this.hasStarted = this.state !== 'failed';
    await Promise.all(started.map((step) => (this.hasStarted ? driveStep(step) : closeStep(step.copy, 'failed'))));
    return this.#finalResult();
  }

  async #createSteps(): Promise<void> {
    const { partition, watchers = [] } = this.#options;
    this.steps = wireSteps(this, await planTransformation(this, { replacements: this.#replacements, partition }));
    for (const step of this.steps) {
      this.warnOfUnsetVariables(step.facts.named, step.log);
      if (involvesOthers(step.planned.effects)) exposeSecrets();
    }
    for (const [name, watcher] of watchers) {
      for (const step of this.copiesOf(name)) {
        step.watch(watcher);
        step.feedsParent = true;
      }
    }
    if (this.log.shows('Rowlevel')) for (const step of this.steps) step.watch(rowLogger(step.log));
  }

  #finalResult(): Result {
    const { result } = this;
    addCounters(result.counters, countersOf(this));
    result.ok = result.counters.errors === 0;
    result.stopped = this.state !== 'running';
    if (result.ok) return result;
    if (this.hasStarted) this.log.minimal('Transformation detected one or more steps with errors.');
    else this.log.error('We failed to initialize at least one step.  Execution can not begin!');
    return result;
  }

  /** Ends as its partitions have, on other machines. */
  #takeResult({ result, setsResultRows, failure }: RunEnd): Result {
    this.setsResultRows = setsResultRows;
    this.failure = failure;
    this.hasStarted = true;
    return result;
  }

  #halt(state: 'aborted' | 'failed'): void {
    this.state = state;
    super.stop();
    if (state === 'failed') this.#undoing.fire();
    this.wakeAll();
  }
}

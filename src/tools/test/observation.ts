import type { EntryNode } from '../../document/job.js';
import { activeNodes } from '../../planner/graph.js';
import type { Job, Run, RunObserver, StepStatus } from '../../sdk/run.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { rowsOf } from '../run/statistics.js';
import type { Rows } from './rows.js';
import { keyAmong, qualifiedKey } from './step-keys.js';
import type { Test } from './test-file.js';

/** For each step or entry of each file, whether a test has passed a row through it or has run it. */
export type Coverage = Map<string, Map<string, boolean>>;

/** A step under `inputs` that is not mocked. It runs until it has put out `limit` rows, or its transformation ends. */
export interface Sample {
  key: string;
  limit: number;
}

/** Collects the results for which a test has expectations, under the test's own keys for the steps. */
export class Observation implements RunObserver {
  readonly rows = new Map<string, Rows>();
  readonly errorRows = new Map<string, Rows>();
  readonly received = new Map<string, Rows>();
  readonly path: string[] = [];
  /** Every step and entry of the files that ran, with and without its file's name. */
  readonly names = new Set<string>();
  /** Why the step that was to be sampled failed. */
  sampleFailure: string | undefined;
  #firstAbort: string | undefined;
  #hasFailed = false;
  readonly #sampled = new AbortController();

  constructor(
    private readonly test: Test,
    private readonly coverage: Coverage,
    private readonly originalOf: (file: string) => string,
    private readonly sample?: Sample,
  ) {}

  /** Is aborted when the sample is complete. */
  get sampled(): AbortSignal {
    return this.#sampled.signal;
  }

  /** The step that aborted a transformation on purpose, if no transformation has failed otherwise. */
  get abortedBy(): string | undefined {
    return this.#hasFailed ? undefined : this.#firstAbort;
  }

  runStarted(run: Run): void {
    const file = this.originalOf(run.definition.file);
    const nodes = activeNodes(run.definition);
    for (const { name } of nodes) this.names.add(name).add(qualifiedKey(file, name));
    if (!this.coverage.has(file)) this.coverage.set(file, new Map(nodes.map(({ name }) => [name, false])));
    for (const step of run.kind === 'job' ? [] : run.steps) {
      if (this.#keyOf('rows', step) === undefined && this.#keyOf('errorRows', step) === undefined) continue;
      step.watch({
        onRows: (batch, layout) => this.keep('rows', step, batch, layout),
        onRejected: (row, layout) => this.keep('errorRows', step, [row], layout),
      });
    }
  }

  runFinished(run: Run): void {
    if (run.kind === 'transformation') {
      this.#hasFailed ||= run.state === 'failed';
      if (run.state === 'aborted') this.#firstAbort ??= run.failure?.step;
    }
    for (const step of run.kind === 'job' ? [] : run.steps) {
      if (this.sample && this.#keyOf('rows', step) === this.sample.key) {
        if (!this.sampled.aborted && run.failure?.step === step.name) this.sampleFailure = run.failure.message;
        this.#sampled.abort();
      }
      this.keep('rows', step, [], step.outputLayout ?? Layout.empty);
      this.keep('errorRows', step, [], step.rejectedLayout ?? Layout.empty);
      this.keep('received', step, [], step.inputLayout);
      const isReplaced = keyAmong(this.test.inputs, run.definition.file, step.name) !== undefined;
      if (rowsOf(step.counters) > 0 && !isReplaced) this.#cover(run, step.name);
    }
  }

  entryFinished(job: Job, { name }: EntryNode): void {
    if (!job.parent) this.path.push(name);
    if (keyAmong(this.test.entries, job.definition.file, name) === undefined) this.#cover(job, name);
  }

  keep(section: 'rows' | 'errorRows' | 'received', step: StepStatus, batch: Row[], layout: Layout): void {
    const key = this.#keyOf(section, step);
    if (key === undefined) return;
    const kept = this[section];
    if (!kept.get(key)?.rows.length) kept.set(key, { layout: layout.materialized(), rows: [] });
    const { rows } = kept.get(key) as Rows;
    const readers = layout.columns.map((column) => column.reader());
    for (const row of batch) rows.push(readers.map((read) => read(row)));
    if (key === this.sample?.key && rows.length >= this.sample.limit) this.#sampled.abort();
  }

  #keyOf(section: 'rows' | 'errorRows' | 'received', { run, name }: StepStatus): string | undefined {
    return keyAmong(this.test.expect[section], run.definition.file, name);
  }

  #cover(run: Run, name: string): void {
    this.coverage.get(this.originalOf(run.definition.file))?.set(name, true);
  }
}

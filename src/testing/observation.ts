import type { Run, RunObserver } from '../engine/execution.js';
import type { JobRun } from '../engine/job-run.js';
import { activeNodes } from '../engine/preflight.js';
import type { EntryNode } from '../model/job.js';
import { rowsOf } from '../operations/statistics.js';
import { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';
import type { Rows } from './rows.js';
import type { Test } from './test-file.js';

/** For each file, its steps or entries, and whether a test has had a row pass through each or has run it. */
export type Coverage = Map<string, Map<string, boolean>>;

/** Keeps what a test has expectations of. A step is known by its name in whichever file it runs. */
export class Observation implements RunObserver {
  readonly rows = new Map<string, Rows>();
  readonly errorRows = new Map<string, Rows>();
  readonly path: string[] = [];
  /** Every step and entry of the files that ran. */
  readonly names = new Set<string>();

  constructor(
    private readonly test: Test,
    private readonly coverage: Coverage,
    private readonly originalOf: (file: string) => string,
  ) {}

  runStarted(run: Run): void {
    const file = this.originalOf(run.definition.file);
    const nodes = activeNodes(run.definition);
    for (const { name } of nodes) this.names.add(name);
    if (!this.coverage.has(file)) this.coverage.set(file, new Map(nodes.map(({ name }) => [name, false])));
    const { rows, errorRows } = this.test.expect;
    for (const step of run.kind === 'job' ? [] : run.steps) {
      if (!Object.hasOwn(rows, step.name) && !Object.hasOwn(errorRows, step.name)) continue;
      step.watch({
        onRows: (batch, layout) => keep(this.rows, step.name, batch, layout),
        onRejected: (row, layout) => keep(this.errorRows, step.name, [row], layout),
      });
    }
  }

  runFinished(run: Run): void {
    for (const step of run.kind === 'job' ? [] : run.steps) {
      keep(this.rows, step.name, [], step.main.layout ?? Layout.empty);
      keep(this.errorRows, step.name, [], step.rejectedLayout ?? Layout.empty);
      const isReplaced = Object.hasOwn(this.test.inputs, step.name);
      if (rowsOf(step.counters) > 0 && !isReplaced) this.#cover(run, step.name);
    }
  }

  entryFinished(job: JobRun, { name }: EntryNode): void {
    if (!job.parent) this.path.push(name);
    if (!Object.hasOwn(this.test.entries, name)) this.#cover(job, name);
  }

  #cover(run: Run, name: string): void {
    this.coverage.get(this.originalOf(run.definition.file))?.set(name, true);
  }
}

function keep(kept: Map<string, Rows>, name: string, batch: Row[], layout: Layout): void {
  if (!kept.get(name)?.rows.length) kept.set(name, { layout: layout.settled(), rows: [] });
  const readers = layout.columns.map((column) => column.reader());
  for (const row of batch) kept.get(name)?.rows.push(readers.map((read) => read(row)));
}

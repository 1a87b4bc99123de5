import { RowReader, writeRow } from '../../io/spill/row-codec.js';
import { Variables } from '../../project/variables.js';
import { JobRun } from '../../runtime/job-run.js';
import { Result, type ResultFile } from '../../sdk/result.js';
import type { Job, Run } from '../../sdk/run.js';
import type { Preparation } from '../../tools/run/run-file.js';
import { asBuffer, ByteWriter } from '../../values/byte-writer.js';
import type { Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { platform } from '../../values/platform.js';

type Texts = Record<string, string>;
/** A null is a variable that has been removed. */
type Changes = Record<string, string | null>;

/** A Result as JSON. Its rows keep their types and formats. */
interface PackedResult {
  figures: Omit<Result, 'rows' | 'files' | 'logLines' | 'copy' | 'add' | 'clearCounts'>;
  files: ResultFile[];
  layouts: (readonly Field[])[];
  layoutOfRow: number[];
  rows: string;
}

/** The context that makes a run on a worker a child or a partition of a run on another machine. */
export interface Part {
  variables: Texts;
  parameters: Texts;
  previous: PackedResult;
  /** The parent jobs, the outermost first. */
  jobs: { file: string; variables: Texts; passedBatchId: number }[];
  partition?: number;
  /** The connection names that the sender's workspace still holds back. */
  heldConnections?: readonly string[];
}

export interface PartEnd {
  result: PackedResult;
  setsResultRows: boolean;
  /** The variables that the part changed: first in the system properties, and then in each parent job. */
  changes: Changes[];
}

export function pack({ rows, files, ...figures }: Result): PackedResult {
  const layouts = [...new Set(rows.map(({ layout }) => layout))];
  const numbers = new Map(layouts.map((layout, i) => [layout, i]));
  const out = new ByteWriter();
  for (const { row } of rows) writeRow(row, out);
  return {
    figures: Object.assign(figures, { logLines: [], failure: undefined }),
    files: [...files.values()],
    layouts: layouts.map(({ fields }) => fields),
    layoutOfRow: rows.map(({ layout }) => numbers.get(layout) as number),
    rows: asBuffer(out.take()).toString('base64'),
  };
}

export function unpack(packed: PackedResult): Result {
  const layouts = packed.layouts.map((fields) => new Layout(fields));
  const reader = new RowReader(Buffer.from(packed.rows, 'base64'));
  return Object.assign(new Result(), packed.figures, {
    files: new Map(packed.files.map((file) => [file.path, file])),
    rows: packed.layoutOfRow.map((number) => ({ layout: layouts[number], row: reader.row() })),
  });
}

export const textsOf = (variables: Variables): Texts => Object.fromEntries(variables.entries());

/** The jobs in which a child of `parent` can set variables, the outermost first. */
export const jobsAround = (parent: Run | undefined): Job[] =>
  parent?.kind === 'job' ? [...jobsAround(parent.parent), parent] : [];

function changesBetween(before: Texts, after: Texts): Changes {
  const names = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  return Object.fromEntries(names.map((name) => [name, after[name] ?? null]));
}

export function applyChanges([properties, ...inJobs]: Changes[], jobs: Job[]): void {
  for (const [name, value] of Object.entries(properties)) {
    if (value === null) delete platform.settings.properties[name];
    else platform.settings.properties[name] = value;
  }
  jobs.forEach((job, i) =>
    Object.entries(inJobs[i]).forEach(([name, value]) => job.variables.set(name, value ?? undefined)),
  );
}

/**
 * Starts a run as a part. Its parent jobs are placeholders that never run, and only collect the variables that it
 * sets.
 */
export const asPart =
  (part: Part, onEnd: (end: PartEnd) => void): Preparation =>
  (_, { runtime, log }) => {
    runtime.workspace.hold(part.heldConnections ?? []);
    const jobs: Job[] = [];
    for (const { file, variables, passedBatchId } of part.jobs) {
      const options = { runtime, log, variables: new Variables(), parent: jobs.at(-1) };
      const job = Object.assign(new JobRun(runtime.workspace.load(file, 'job'), options), { passedBatchId });
      job.variables.setAll(variables);
      jobs.push(job);
    }
    const scopes = (): Texts[] => [{ ...platform.settings.properties }, ...jobs.map((job) => textsOf(job.variables))];
    const before = scopes();
    const parent = jobs.at(-1);
    runtime.observers.push({
      runFinished(run, result) {
        if (run.parent !== parent) return;
        const changes = scopes().map((after, i) => changesBetween(before[i], after));
        onEnd({ result: pack(result), setsResultRows: run.kind === 'transformation' && run.setsResultRows, changes });
      },
    });
    const { parameters, partition } = part;
    const variables = new Variables(Object.entries(part.variables));
    return { variables, parameters, partition, parent, previous: unpack(part.previous) };
  };

import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';
import type { LogLine } from './log.js';

/** Kettle's row counters. `input` and `output` are rows from and to the outside; `read` and `written`, from and to hops. */
export interface Counters {
  input: number;
  output: number;
  read: number;
  written: number;
  updated: number;
  rejected: number;
  errors: number;
}

export const newCounters = (): Counters => ({
  input: 0,
  output: 0,
  read: 0,
  written: 0,
  updated: 0,
  rejected: 0,
  errors: 0,
});

export function addCounters(total: Counters, more: Counters): Counters {
  for (const name of Object.keys(more) as (keyof Counters)[]) total[name] += more[name];
  return total;
}

/** Never changed in place: a step that puts one out copies it first. */
export interface ResultRow {
  readonly layout: Layout;
  readonly row: Row;
}

export interface ResultFile {
  /** The file's absolute path. */
  path: string;
  type: 'GENERAL' | 'LOG' | 'ERRORLINE' | 'ERROR' | 'WARNING';
  /** The step or entry that added it, and that one's transformation or job. */
  origin: string;
  parentOrigin: string;
  comment: string;
  time: number;
}

/** What went wrong, for a summary or a notice. It names a `file` if it comes from a run further in. */
export interface Failure {
  file?: string;
  step?: string;
  message: string;
}

/** What a job entry or a transformation hands to the next. */
export class Result {
  ok = false;
  counters = newCounters();
  deleted = 0;
  filesRetrieved = 0;
  exitStatus = 0;
  stopped = false;
  /** How many entries came before the one that has it now, on its way from Start. */
  depth = 0;
  /** The depth of the last entry that ran a file or a shell. As in Kettle, other entries leave it as it is. */
  entryNumber = 0;
  /** The end of what the last entry logged. */
  logLines: readonly LogLine[] = [];
  /** The latest failure on its way from Start, which a later entry may have handled. */
  failure: Failure | undefined;
  /** Of a job: an error that no later work has recovered from, whether or not `ok` shows it. */
  unrecovered: Failure | undefined;
  /** Of a job: whether an entry whose role is `work` has succeeded in it. */
  hasWorked = false;
  rows: readonly ResultRow[] = [];
  /** The result files, by their paths. */
  files = new Map<string, ResultFile>();

  copy(): Result {
    return Object.assign(new Result(), this, { counters: { ...this.counters }, files: new Map(this.files) });
  }

  /** Zeroes the counts; the rows and files stay. */
  clearCounts(): void {
    this.counters = newCounters();
    this.deleted = this.filesRetrieved = 0;
  }

  /** Takes on another's counts, rows and files. Of the failures that still count as errors, the first stays. */
  add(other: Result): void {
    if (other.counters.errors && !(this.counters.errors && this.failure)) this.failure = other.failure;
    this.unrecovered ??= other.unrecovered;
    this.hasWorked ||= other.hasWorked;
    addCounters(this.counters, other.counters);
    this.deleted += other.deleted;
    this.filesRetrieved += other.filesRetrieved;
    if (other.rows.length) this.rows = [...this.rows, ...other.rows];
    for (const [path, file] of other.files) this.files.set(path, file);
  }
}

import type { EntryNode } from '../../document/job.js';
import { isRemote } from '../../io/file-system/remote-names.js';
import { maskSecrets } from '../../project/secrets.js';
import { addCounters, newCounters, type Counters, type Result } from '../../sdk/result.js';
import type { Job, Run, RunObserver, Transformation } from '../../sdk/run.js';

/** A file's path for a report. That of a file on a server may hold a password. */
export const shownFile = (file: string): string => (isRemote(file) ? maskSecrets(file) : file);

/** A step's figures, summed over its copies and over every run of its transformation. */
export interface StepStatistics extends Counters {
  file: string;
  transformation: string;
  step: string;
  type: string;
  /** The time spent on its own work, without waits for other steps. */
  seconds: number;
  /** The part of `seconds` in which it only waited for a database. Runs that an earlier release recorded lack it. */
  databaseSeconds?: number;
}

/** A job entry's figures, summed over every time it ran. */
export interface EntryStatistics {
  file: string;
  job: string;
  entry: string;
  runs: number;
  /** Its last outcome; undefined while it first runs. */
  ok: boolean | undefined;
  seconds: number;
  /** The same for the runs that have ended, but 0 for Start, and for an entry whose time is that of the file it runs. */
  ownSeconds: number;
}

export interface FileHash {
  file: string;
  sha256: string;
}

/** A job entry or step that has run another file. */
export interface Call {
  file: string;
  caller: string;
  child: string;
}

/** The row that a step failed on. Its values are shortened and masked. */
export interface FailedRow {
  file: string;
  step: string;
  number: number;
  fields: { name: string; type: string; value: string | null }[];
}

export interface Progress {
  steps: StepStatistics[];
  entries: EntryStatistics[];
  /** Each version of each job and transformation that has run. Only tasks and recorded runs have it. */
  files?: FileHash[];
  /** Only tasks and recorded runs have these two as well. */
  calls?: Call[];
  failedRows?: FailedRow[];
}

/** The rows that a step has handled, however they came and went. */
export const rowsOf = ({ input, output, read, written }: Counters): number =>
  Math.max(read, written) || Math.max(input, output);

export const ownSecondsOf = (part: StepStatistics | EntryStatistics): number =>
  'entry' in part ? part.ownSeconds : part.seconds;

export const waitsForDatabase = (part: StepStatistics | EntryStatistics): boolean =>
  'step' in part && (part.databaseSeconds ?? 0) > part.seconds / 2;

/** The step or entry that has spent the most time on its own work. */
export function bottleneckOf({ steps, entries }: Progress): StepStatistics | EntryStatistics | undefined {
  let slowest: StepStatistics | EntryStatistics | undefined;
  for (const part of [...steps, ...entries.filter(({ ownSeconds }) => ownSeconds > 0)])
    if (!slowest || ownSecondsOf(part) > ownSecondsOf(slowest)) slowest = part;
  return slowest;
}

/** Adds up a run and all that it starts, in memory that grows with the number of files, not of runs. */
export class Statistics implements RunObserver {
  readonly running = new Set<Transformation>();
  /** The failure of the run that ended last, which in the end is the outermost. */
  failure: { file: string; step?: string; message: string } | undefined;
  readonly #finished = new Map<string, StepStatistics>();
  readonly #entries = new Map<string, EntryStatistics>();
  /** How many runs of each entry have started and not finished. */
  readonly #open = new Map<EntryStatistics, number>();

  runStarted(run: Run): void {
    if (run.kind === 'transformation') this.running.add(run);
  }

  runFinished(run: Run): void {
    this.failure = run.failure && { file: run.definition.file, ...run.failure };
    if (run.kind === 'transformation' && this.running.delete(run)) addSteps(this.#finished, run);
  }

  entryStarted({ definition }: Job, { name }: EntryNode): void {
    const key = `${definition.file}\0${name}`;
    const entry = this.#entries.get(key) ?? {
      file: shownFile(definition.file),
      job: definition.name,
      entry: name,
      runs: 0,
      ok: undefined,
      seconds: 0,
      ownSeconds: 0,
    };
    this.#entries.set(key, entry);
    // The start time is subtracted now and the end time is added later, which also works for overlapping runs.
    entry.seconds -= performance.now() / 1000;
    this.#open.set(entry, (this.#open.get(entry) ?? 0) + 1);
  }

  entryFinished(job: Job, node: EntryNode, { ok }: Result): void {
    const entry = this.#entries.get(`${job.definition.file}\0${node.name}`) as EntryStatistics;
    const now = performance.now() / 1000;
    const open = (this.#open.get(entry) ?? 1) - 1;
    Object.assign(entry, { ok, runs: entry.runs + 1, seconds: entry.seconds + now });
    this.#open.set(entry, open);
    if (!node.isStart && !job.runsFile(node)) entry.ownSeconds = entry.seconds + now * open;
  }

  /** The figures so far, those of running steps included. */
  get steps(): StepStatistics[] {
    const all = new Map([...this.#finished].map(([key, step]) => [key, { ...step }]));
    for (const run of this.running) addSteps(all, run);
    return [...all.values()];
  }

  get entries(): EntryStatistics[] {
    const now = performance.now() / 1000;
    return [...this.#entries.values()].map((entry) => ({
      ...entry,
      seconds: entry.seconds + now * (this.#open.get(entry) ?? 0),
    }));
  }
}

/** Adds up the figures that several processes have of one run. */
export function sumOfProgress(all: readonly Progress[]): Progress {
  const steps = new Map<string, StepStatistics>();
  const entries = new Map<string, EntryStatistics>();
  for (const { file, transformation, step, type, seconds, databaseSeconds = 0, ...counters } of all.flatMap(
    (each) => each.steps,
  )) {
    const key = `${file}\0${step}`;
    const total = steps.get(key) ?? { file, transformation, step, type, ...newCounters(), seconds: 0 };
    addCounters(total, counters);
    steps.set(key, {
      ...total,
      seconds: total.seconds + seconds,
      databaseSeconds: (total.databaseSeconds ?? 0) + databaseSeconds,
    });
  }
  for (const entry of all.flatMap((each) => each.entries)) {
    const key = `${entry.file}\0${entry.entry}`;
    const { runs = 0, seconds = 0, ownSeconds = 0 } = entries.get(key) ?? {};
    entries.set(key, {
      ...entry,
      runs: entry.runs + runs,
      seconds: entry.seconds + seconds,
      ownSeconds: entry.ownSeconds + ownSeconds,
    });
  }
  const distinct = <T>(itemsOf: (each: Progress) => T[] | undefined, keyOf: (item: T) => string): T[] => [
    ...new Map(all.flatMap((each) => itemsOf(each) ?? []).map((item) => [keyOf(item), item])).values(),
  ];
  return {
    steps: [...steps.values()],
    entries: [...entries.values()],
    files: distinct((each) => each.files, JSON.stringify),
    calls: distinct((each) => each.calls, JSON.stringify),
    failedRows: distinct(
      (each) => each.failedRows,
      ({ file, step }) => `${file}\0${step}`,
    ),
  };
}

function addSteps(totals: Map<string, StepStatistics>, { definition: { file, name }, steps }: Transformation): void {
  for (const step of steps) {
    const key = `${file}\0${step.name}`;
    const total = totals.get(key) ?? {
      file: shownFile(file),
      transformation: name,
      step: step.name,
      type: step.node.type,
      ...newCounters(),
      seconds: 0,
    };
    totals.set(key, total);
    addCounters(total, step.counters);
    total.seconds += step.busyMillis / 1000;
    total.databaseSeconds = (total.databaseSeconds ?? 0) + step.databaseMillis / 1000;
  }
}

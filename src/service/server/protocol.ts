// What the operations page and its server say to each other under /api. Times are epoch milliseconds, dates are
// yyyy-MM-dd, and the paths of files under the root folder start there.

export interface Session {
  user: string;
  isViewer: boolean;
  root: string;
  /** The zone of samovar.yaml, or else the server's. */
  zone: string;
  /** Why the scheduler cannot work. */
  problem?: string;
  /** Whether samovar.yaml differs from what the server has loaded. */
  hasNewSettings: boolean;
}

/** A run is `retrying` while it has failed and waits for its next attempt. */
export type RunState = 'waiting' | 'running' | 'retrying' | 'succeeded' | 'failed' | 'stopped' | 'skipped';

/** One attempt at a task. */
export interface Run {
  id: string;
  task: string;
  businessDate: string;
  attempt: number;
  state: RunState;
  startedAt: number;
  seconds: number;
  /** When the next attempt starts, or 0. */
  retryAt: number;
  startedBy: string;
  stoppedBy: string;
  rows: number;
  message: string;
}

export interface RunPage {
  runs: Run[];
  hasMore: boolean;
}

/** A task on one business date. It is `missing` if it was due and has no run, and `none` if nothing is expected yet. */
export interface Day {
  date: string;
  state: RunState | 'missing' | 'none';
  /** The latest run, unless the history no longer keeps it. */
  run?: Pick<Run, 'id' | 'seconds' | 'rows' | 'message'>;
  runs: number;
  /** What it waits for. */
  note?: string;
}

/** A task of samovar.yaml, or another name that the history has runs for. */
export interface TaskRow {
  name: string;
  settings?: { file: string; schedules: string[]; after: string[]; zone: string; deadline?: string };
  next?: number;
  paused?: { at: number; by: string };
  /** The last run for the latest business date that has one. */
  latest?: Run;
  /** The last deadline, if the task has still not succeeded for its date. */
  late?: { date: string; at: number };
  days: Day[];
}

export interface Backfill {
  id: string;
  task: string;
  by: string;
  from: string;
  to: string;
  days: number;
  done: number;
  isActive: boolean;
  stoppedBy?: string;
  /** The first day that was not done, and why. */
  problem?: string;
}

export interface Overview {
  dates: string[];
  today: string;
  tasks: TaskRow[];
  /** The failures that no later run has followed: each task's for its latest date, and all of the last 24 hours. */
  failures: Run[];
  backfills: Backfill[];
}

/** A step or job entry of a run. */
export interface Part {
  name: string;
  state: 'running' | 'succeeded' | 'failed' | 'stopped';
  seconds: number;
  /** The files that it has run. */
  children: string[];
  /** An entry has `runs`, and a step has `counters`. */
  runs?: number;
  counters?: Record<'read' | 'written' | 'input' | 'output' | 'updated' | 'rejected', number>;
}

/** A job or transformation of a run. */
export interface RunFile {
  file: string;
  name: string;
  isJob: boolean;
  parts: Part[];
}

export interface Failure {
  file: string;
  step?: string;
  message: string;
  row?: { number: number; fields: { name: string; type: string; value: string | null }[] };
}

export interface RunDetails extends Run {
  /** The run's own file is the first. */
  files: RunFile[];
  parameters: Record<string, string>;
  failure?: Failure;
  attempts: Run[];
  /** How many attempts were allowed, if the history knows. */
  attemptsAllowed?: number;
  /** Whether this server has the run, or a later attempt of it, under way. */
  canStop: boolean;
}

export interface Diagram {
  svg: string;
  /** Whether the file is no longer as the run had it. */
  hasChanged: boolean;
}

export interface LogLine {
  number: number;
  time?: number;
  text: string;
  isError: boolean;
}

/** Some of a log's lines, or of those that match a search. */
export interface LogPage {
  lines: LogLine[];
  /** How many matching lines come before these. */
  offset: number;
  matches: number;
  total: number;
}

/** What to start: a task, a file under the root folder, or a past run again. */
export type Target = { task: string } | { file: string } | { run: string };

export interface FormField {
  name: string;
  description: string;
  /** What applies if the field stays empty, and where that is written. */
  fallback?: { value: string; source: 'task' | 'file' };
  /** The past run's value. */
  value?: string;
  isSecret: boolean;
  /** It is set for a secret of a past run, which the history does not keep. */
  isRequired: boolean;
}

export interface StartForm {
  name: string;
  file: string;
  /** The business date that applies unless another is given. */
  date: string;
  level: string;
  fields: FormField[];
  warnings: string[];
}

/** Requests with the same key and content take effect once. One that is answered with 409 needs `isConfirmed`. */
interface Order {
  key?: string;
  isConfirmed?: boolean;
}

export interface StartRequest extends Order {
  target: Target;
  date?: string;
  level?: string;
  values?: Record<string, string>;
}

export interface BackfillRequest extends Order {
  task: string;
  from: string;
  to: string;
  parallel: number;
  keepsGoing: boolean;
  reruns: boolean;
  isAlone: boolean;
  /** Whether it includes the dates on which the task's schedule has no time. */
  hasEveryDate: boolean;
}

export interface BackfillPlan {
  /** How many dates have something to run. */
  days: number;
  tasks: { name: string; dates: string[] }[];
  notes: string[];
}

import type { ScheduleTime } from '../../project/task-dates.js';
import type { Progress, RunReport } from '../../tools/run/run-file.js';
import { rowsOf } from '../../tools/run/statistics.js';
import type { LogLevel } from '../../values/log-levels.js';

export const runStatuses = ['waiting', 'running', 'succeeded', 'failed', 'stopped', 'skipped'] as const;
export type RunStatus = (typeof runStatuses)[number];

/** One attempt at a task. Times are epoch milliseconds. */
export interface RunSummary {
  id: string;
  task: string;
  file: string;
  /** The name inside the file, once the run has started. */
  name: string;
  businessDate: string;
  attempt: number;
  status: RunStatus;
  startedAt: number;
  /** When the run ended, or was last known to be alive. */
  seenAt: number;
  /** The id of the first attempt, which is its own if it is the first. */
  firstAttempt: string;
  /** When the next attempt will start, or 0 if none is still to come. */
  retryAt: number;
  /** Both are empty in the runs that an earlier release recorded. */
  startedBy: string;
  stoppedBy: string;
  /** The rows of each transformation's busiest step, added up. */
  rows: number;
  /** The start of the failure's text. */
  message: string;
}

/** What a run was started with besides its parameters, so that it can be started again. */
export interface RunConditions {
  time: ScheduleTime;
  level: LogLevel;
  /** How many attempts were allowed. */
  attempts: number;
  repository?: string;
  repositoryName?: string;
  allowsUnsetOutputs?: boolean;
  /** The options of its command line whose values may be secret, and are therefore not recorded. */
  unrecorded?: string[];
}

const UNRECORDED = ['var', 'connection', 'endpoint', 'map-path', 'plugin', 'arguments'] as const;

/** The `unrecorded` of a command line with these options. */
export const unrecordedIn = (options: Partial<Record<(typeof UNRECORDED)[number], object>>): string[] =>
  UNRECORDED.filter((key) => Object.keys(options[key] ?? {}).length > 0);

export interface RunRecord extends RunSummary, Progress {
  parameters: Record<string, string>;
  failure?: RunReport['failure'];
  /** The runs that an earlier release recorded lack these two. */
  conditions?: RunConditions;
  /** The zone of the times in the log. */
  logZone?: string;
}

/** The column of samovar_runs for each key. The rest of a record is JSON in the column `details`. */
export const columns = {
  id: 'id',
  task: 'task',
  file: 'file',
  name: 'name',
  businessDate: 'business_date',
  attempt: 'attempt',
  status: 'status',
  startedAt: 'started_at',
  seenAt: 'seen_at',
  firstAttempt: 'first_attempt',
  retryAt: 'retry_at',
  startedBy: 'started_by',
  stoppedBy: 'stopped_by',
  rows: 'row_count',
  message: 'message',
} satisfies Record<keyof RunSummary, string>;

export const summaryKeys = Object.keys(columns) as (keyof RunSummary)[];

export const summaryOf = (run: RunSummary): RunSummary =>
  Object.fromEntries(summaryKeys.map((key) => [key, run[key]])) as unknown as RunSummary;

export const isActive = ({ status }: RunSummary): boolean => status === 'waiting' || status === 'running';

export const failureText = ({ failure }: Pick<RunRecord, 'failure'>): string =>
  failure ? `${failure.step === undefined ? '' : `At "${failure.step}": `}${failure.message}` : '';

const MESSAGE_CHARACTERS = 500;

/** What lists show of a run's details. */
export function digestOf(run: Pick<RunRecord, 'steps' | 'failure'>): Pick<RunSummary, 'rows' | 'message'> {
  const busiest = new Map<string, number>();
  for (const step of run.steps) busiest.set(step.file, Math.max(busiest.get(step.file) ?? 0, rowsOf(step)));
  return {
    rows: [...busiest.values()].reduce((sum, rows) => sum + rows, 0),
    message: failureText(run).slice(0, MESSAGE_CHARACTERS).toWellFormed(),
  };
}

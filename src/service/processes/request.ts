import path from 'node:path';
import { maskSecrets } from '../../project/secrets.js';
import type { LogLevel, LogLine, LogSink } from '../../sdk/log.js';
import type { ProjectOptions } from '../../tools/run/project.js';
import type { Progress, RunReport } from '../../tools/run/run-file.js';
import type { Part, PartEnd } from '../queue/parts.js';

/** All that another process needs for one run. It is plain JSON, and may hold secrets. */
export interface RunRequest {
  /** The working folder. */
  folder: string;
  file: string;
  /** No job or transformation outside this folder is loaded. */
  root?: string;
  project: Omit<ProjectOptions, 'plugins'> & { plugins?: string[] };
  /** The name by which the caller knows the project's repository. */
  repositoryName?: string;
  parameters?: Record<string, string>;
  /** Each value sets a parameter, if the file declares it and `parameters` lacks it. Otherwise it sets a variable. */
  values?: Record<string, string>;
  arguments?: string[];
  level: LogLevel;
  timeoutMillis?: number;
  isScheduled?: boolean;
  /** Whether an unset variable may stay in an output's name, as Carte's callers expect. */
  allowsUnsetOutputs?: boolean;
  /** The URL of the queue that takes parts of the run, and which parts it takes. */
  queue?: string;
  spread?: ('branches' | 'rows' | 'partitions')[];
  part?: Part;
}

export interface Outcome {
  report: RunReport;
  /** The file could not be loaded or was refused, so a retry would not help. */
  cannotRun?: boolean;
  part?: PartEnd;
}

export interface RunWatcher {
  signal: AbortSignal;
  onStart: () => void;
  onLog: LogSink;
  onProgress: (progress: Progress) => void;
}

/** Runs a request, on this machine or another. */
export type Executor = (request: RunRequest, watcher: RunWatcher) => Promise<Outcome>;

/** The messages that a run's process gets after its request. It is paused while the reader of its log is behind. */
export type RunCommand = 'stop' | 'pause' | 'resume';

/** The messages that a run's process sends to its parent. */
export type RunMessage = { line: LogLine } | { progress: Progress } | { outcome: Outcome };

/** The outcome of a run that produced no report. */
export function failedOutcome(file: string, message: string, progress?: Progress, startedAt = Date.now()): Outcome {
  const report: RunReport = {
    ok: false,
    stopped: false,
    file,
    name: path.parse(file).name,
    startedAt: new Date(startedAt).toISOString(),
    seconds: (Date.now() - startedAt) / 1000,
    failure: { file, message: maskSecrets(message) },
    steps: progress?.steps ?? [],
    entries: progress?.entries ?? [],
  };
  return { report };
}

import path from 'node:path';
import type { LogLevel, LogLine, LogSink } from '../../sdk/log.js';
import { maskSecrets } from '../../project/secrets.js';
import type { ProjectOptions } from '../../tools/run/project.js';
import type { Part, PartEnd } from '../queue/parts.js';
import type { Progress, RunReport } from '../../tools/run/run-file.js';

/** All that another process needs for one run. It is plain JSON, and may hold secrets. */
export interface RunRequest {
  /** The working folder. */
  folder: string;
  file: string;
  /** No job or transformation outside this folder is loaded. */
  root?: string;
  project: Omit<ProjectOptions, 'plugins'> & { plugins?: string[] };
  parameters?: Record<string, string>;
  /** Each sets the parameter of its name if the file declares one and `parameters` does not; else a variable. */
  values?: Record<string, string>;
  arguments?: string[];
  level: LogLevel;
  timeoutMillis?: number;
  isScheduled?: boolean;
  /** An unset variable stays in an output's name, as Carte's callers expect. */
  allowsUnsetOutputs?: boolean;
  /** The URL of the queue that takes parts of the run, and which parts it takes. */
  queue?: string;
  spread?: ('branches' | 'rows' | 'partitions')[];
  part?: Part;
}

export interface Outcome {
  report: RunReport;
  /** The file could not be loaded or was refused, so another attempt is of no use. */
  cannotRun?: boolean;
  part?: PartEnd;
}

export interface RunWatcher {
  signal: AbortSignal;
  onStart: () => void;
  onLog: LogSink;
  onProgress: (progress: Progress) => void;
}

/** Has a request run somewhere. */
export type Executor = (request: RunRequest, watcher: RunWatcher) => Promise<Outcome>;

/** What a run's process is told after its request. It holds while the reader of its log is behind. */
export type Order = 'stop' | 'hold' | 'go on';

/** What a run's process tells the one that started it. */
export type RunMessage = { line: LogLine } | { progress: Progress } | { outcome: Outcome };

/** The outcome of a run that gave no report of its own. */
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

import { maskSecrets } from '../../project/secrets.js';
import type { LogLevel, LogLine } from '../../sdk/log.js';
import type { EditOptions } from '../../tools/edit/edited.js';
import type { NodeProgress, RunView } from '../../tools/edit/protocol.js';
import { withProjectFiles } from '../../tools/run/repointing/project-files.js';
import type { Progress, RunReport } from '../../tools/run/run-file.js';
import { messageOf } from '../../values/errors.js';
import { failedOutcome, type RunRequest } from '../processes/request.js';
import { runInProcess } from '../processes/run-in-process.js';

const MAX_LOG_LINES = 1000;

interface EditorRun {
  startedAt: number;
  stopping: AbortController;
  progress: Progress;
  log: LogLine[];
  droppedLines: number;
  ended?: Promise<unknown>;
  report?: RunReport;
}

/** The latest run of each file. Each is in a process of its own. */
export class EditorRuns {
  readonly #runs = new Map<string, EditorRun>();

  async start(file: string, { parameters, ...given }: EditOptions, level: LogLevel): Promise<void> {
    const project = (await withProjectFiles(file, given, { parameters })) as RunRequest['project'];
    if (this.viewOf(file)?.state === 'running') throw new Error('The file is running already.');
    const run: EditorRun = {
      startedAt: Date.now(),
      stopping: new AbortController(),
      progress: { steps: [], entries: [] },
      log: [],
      droppedLines: 0,
    };
    this.#runs.set(file, run);
    run.ended = runInProcess(
      { folder: process.cwd(), file, project, parameters, level },
      {
        signal: run.stopping.signal,
        onStart: () => undefined,
        onProgress: (progress) => (run.progress = progress),
        onLog(line) {
          if (run.log.push(line) > MAX_LOG_LINES) run.droppedLines += run.log.splice(0, 1).length;
        },
      },
    )
      .catch((error: unknown) => failedOutcome(file, messageOf(error)))
      .then(({ report }) => (run.report = report));
  }

  stop(file: string): void {
    this.#runs.get(file)?.stopping.abort();
  }

  async close(): Promise<void> {
    for (const file of this.#runs.keys()) this.stop(file);
    await Promise.all([...this.#runs.values()].map(async ({ ended }) => ended));
  }

  viewOf(file: string): RunView | undefined {
    const run = this.#runs.get(file);
    if (!run) return undefined;
    const { report, droppedLines } = run;
    const { step, message } = report?.failure ?? {};
    return {
      state: stateOf(run),
      seconds: report?.seconds ?? (Date.now() - run.startedAt) / 1000,
      failure: message && maskSecrets(step ? `${step}: ${message}` : message),
      nodes: nodesOf(file, run),
      log: run.log.map(({ subject, text, level }) => ({ text: `${subject} - ${text}`, isError: level === 'Error' })),
      droppedLines,
    };
  }
}

function stateOf({ report, stopping }: EditorRun): RunView['state'] {
  if (!report) return 'running';
  if (report.ok) return 'succeeded';
  return stopping.signal.aborted ? 'stopped' : 'failed';
}

function nodesOf(file: string, run: EditorRun): Record<string, NodeProgress> {
  const { steps, entries } = run.report ?? run.progress;
  // The steps of a transformation that has failed were stopped, but for the one with the error.
  const unfinished = { running: 'running', succeeded: 'succeeded', failed: 'stopped', stopped: 'stopped' } as const;
  const ofSteps = steps
    .filter((each) => each.file === file)
    .map(({ step, read, written, input, output, rejected, errors }): [string, NodeProgress] => [
      step,
      {
        state: errors ? 'failed' : unfinished[stateOf(run)],
        rows: { read: read || input, written: written || output, rejected },
      },
    ]);
  const ofEntries = entries
    .filter((each) => each.file === file)
    .map(({ entry, ok }): [string, NodeProgress] => {
      const outcome = ok ? 'succeeded' : 'failed';
      return [entry, { state: ok === undefined ? unfinished[stateOf(run)] : outcome }];
    });
  return Object.fromEntries([...ofSteps, ...ofEntries]);
}

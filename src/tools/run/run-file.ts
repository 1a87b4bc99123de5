import { stepNamed } from '../../document/transformation.js';
import { resolvePath } from '../../io/file-system/file-system.js';
import { findUnsupported } from '../../planner/unsupported.js';
import { maskSecrets } from '../../project/secrets.js';
import { Variables } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import type { RunOptions, Runtime } from '../../runtime/runtime.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { Log, type LogLevel, type LogSink } from '../../sdk/log.js';
import type { Failure, Result } from '../../sdk/result.js';
import type { Run, RunObserver } from '../../sdk/run.js';
import { createTopRun, executeTopRun, fetchIfRemote } from './launch.js';
import { findCertainFaults } from './outputs/certain-faults.js';
import { UnsetVariableGuard } from './outputs/guard.js';
import { platformSettings, projectRuntime, requireKnownOptions, type ProjectOptions } from './project.js';
import { withProjectFiles } from './repointing/project-files.js';
import { verifyRepointing } from './repointing/verify.js';
import { inputStep, rowObjects, type RowInput, type RowObject } from './rows.js';
import { withPlatform } from './run-platform.js';
import { bottleneckOf, shownFile, Statistics, type Progress } from './statistics.js';

export type { Progress };

export interface RunFileOptions extends ProjectOptions {
  /** Values for the parameters that the file declares. */
  parameters?: Record<string, string>;
  arguments?: string[];
  /** Stops the run, undoing what is not committed. */
  signal?: AbortSignal;
  logLevel?: LogLevel;
  onLog?: LogSink;
  /** Called four times a second while the run lasts. */
  onProgress?: (progress: Progress) => void;
  /** Is called as each job, transformation and entry starts and ends. */
  observer?: RunObserver;
  /** For a transformation: rows to output in place of the steps with these names. */
  inputs?: Record<string, RowInput>;
  /** For a transformation: takes each batch that the steps with these names output. */
  outputs?: Record<string, (rows: RowObject[]) => void>;
}

const runKeys = [
  'parameters',
  'arguments',
  'signal',
  'logLevel',
  'onLog',
  'onProgress',
  'observer',
  'inputs',
  'outputs',
];

export interface RunReport extends Progress {
  ok: boolean;
  /** Whether a signal or an Abort ended it early. */
  stopped: boolean;
  file: string;
  name: string;
  startedAt: string;
  seconds: number;
  /** Why it failed. */
  failure?: { file: string; step?: string; message: string };
  /** For a job that Kettle counts as `ok`: an error that it did not recover from, though it may have reported it. */
  unrecoveredFailure?: RunReport['failure'];
  /** The step or job entry that was busy for longest. */
  bottleneck?: { transformation: string; step: string } | { job: string; entry: string };
}

/** The report as tasks, their notices and the history count it: a failure that was only reported is still one. */
export const asSupervised = (report: RunReport): RunReport =>
  report.ok && report.unrecoveredFailure ? { ...report, ok: false, failure: report.unrecoveredFailure } : report;

/** A file needs what samovar lacks, or would write to a name with an unset variable. The message has a line for each. */
export class RefusedError extends Error {}

/** Runs a .ktr or .kjb. It rejects if the file cannot be loaded or is refused; a run that fails resolves, with `ok` false. */
export async function runFile(file: string, options: RunFileOptions = {}): Promise<RunReport> {
  requireKnownOptions(options, runKeys);
  const { parameters, onLog, logLevel } = options;
  const isQuiet = logLevel === 'Nothing' || logLevel === 'Error';
  return runWith(file, await withProjectFiles(file, options, { parameters, onLog: isQuiet ? undefined : onLog }));
}

/** Changes what a run starts from, once its file is loaded. */
export type Preparation = (
  definition: Definition,
  start: { runtime: Runtime; variables: Variables; log: Log },
) => Partial<RunOptions>;

export function runWith(
  file: string,
  options: RunFileOptions & { isPart?: boolean; allowsUnsetOutputs?: boolean },
  prepare?: Preparation,
): Promise<RunReport> {
  const settings = platformSettings(options);
  return withPlatform(settings, async () => {
    const { parameters, signal, onLog, onProgress } = options;
    const runtime = await projectRuntime(options);
    const variables = new Variables(Object.entries(settings.properties));
    const log = new Log('samovar', onLog ? (options.logLevel ?? 'Basic') : 'Nothing', onLog ? [onLog] : []);
    const path = resolvePath(file);
    await fetchIfRemote(path, { runtime, variables, log, signal });
    const definition = runtime.workspace.load(path);
    requireKnownNames(definition, options);
    const replacements = new Map<string, StepDefinition>(
      Object.entries(options.inputs ?? {}).map(([name, input]) => [name, inputStep(input)]),
    );
    const start = { runtime, variables, log, parameters, ...prepare?.(definition, { runtime, variables, log }) };
    // For a part of a run, the process that sent it has already verified the whole run.
    if (!options.isPart) await verifyRepointing(definition, start, options);
    const faults = await findUnsupported(definition, start);
    if (!options.allowsUnsetOutputs) {
      const guard = (runtime.outputGuard = new UnsetVariableGuard(options.isPart));
      runtime.observers.push(guard);
      faults.push(...(await findCertainFaults(definition, start)));
    }
    const refusals = faults.filter(
      ({ place }) => place.file !== definition.file || !replacements.has(place.step ?? ''),
    );
    if (refusals.length) throw new RefusedError(refusals.map(({ message }) => message).join('\n'));

    const statistics = new Statistics();
    runtime.observers.push(statistics, outputObserver(options.outputs), options.observer ?? {});
    const run = createTopRun(definition, { ...start, arguments: options.arguments, signal, replacements });
    const timer =
      onProgress && setInterval(() => onProgress({ steps: statistics.steps, entries: statistics.entries }), 250);
    const result = await (options.isPart ? run.execute() : executeTopRun(run, runtime));
    clearInterval(timer);
    return reportOf(run, statistics, result);
  });
}

function requireKnownNames(
  definition: Definition,
  { parameters = {}, inputs = {}, outputs = {} }: RunFileOptions,
): void {
  const declared = definition.parameters.map(({ name }) => name);
  const parameter = Object.keys(parameters).find((name) => !declared.includes(name));
  if (parameter !== undefined) {
    throw new Error(
      `${definition.file} declares no parameter "${parameter}" (it has: ${declared.join(', ') || 'none'}). Give it as a variable instead.`,
    );
  }
  const step = Object.keys({ ...inputs, ...outputs }).find(
    (name) => definition.kind === 'job' || stepNamed(definition, name)?.name !== name,
  );
  if (step !== undefined) throw new Error(`${definition.file} has no step "${step}".`);
}

function outputObserver(outputs: RunFileOptions['outputs'] = {}): RunObserver {
  return {
    runStarted(run) {
      if (run.parent || run.kind === 'job') return;
      for (const [name, take] of Object.entries(outputs)) {
        for (const step of run.copiesOf(name)) step.watch({ onRows: (rows, layout) => take(rowObjects(rows, layout)) });
      }
    },
  };
}

export function reportOf(
  run: Run,
  { steps, entries, failure }: Statistics,
  { ok, stopped, unrecovered }: Result,
): RunReport {
  const { name } = run.definition;
  const file = shownFile(run.definition.file);
  const lastFalse = entries.findLast((entry) => entry.ok === false);
  const cause = failure ?? {
    step: lastFalse?.entry,
    message: stopped ? 'The run was stopped.' : 'Its result was false.',
  };
  const shown = (given: Failure & { file?: string }): RunReport['failure'] => ({
    ...given,
    file: shownFile(given.file ?? file),
    message: maskSecrets(given.message),
  });
  return {
    ok,
    stopped,
    file,
    name,
    startedAt: new Date(run.startedAt).toISOString(),
    seconds: (Date.now() - run.startedAt) / 1000,
    failure: ok ? undefined : shown(cause),
    unrecoveredFailure: ok && unrecovered ? shown(unrecovered) : undefined,
    bottleneck: bottleneckIn({ steps, entries }),
    steps,
    entries,
  };
}

export function bottleneckIn(progress: Progress): RunReport['bottleneck'] {
  const slowest = bottleneckOf(progress);
  if (slowest && 'entry' in slowest) return { job: slowest.job, entry: slowest.entry };
  return slowest && { transformation: slowest.transformation, step: slowest.step };
}

import { setMaxListeners } from 'node:events';
import { builtInProperties } from '../../project/environment.js';
import type { Definition } from '../../project/workspace.js';
import type { RunEnd, Workers } from '../../sdk/cluster.js';
import { Result } from '../../sdk/result.js';
import type { ChildOptions, Job, Run, Transformation } from '../../sdk/run.js';
import type { Progress } from '../../tools/run/run-file.js';
import { sumOfProgress } from '../../tools/run/statistics.js';
import { messageOf } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import type { RunTrace } from '../history/run-trace.js';
import { execute } from '../processes/executor.js';
import { failedOutcome, type RunRequest } from '../processes/request.js';
import { separablePartitions } from './partitions.js';
import { applyChanges, jobsAround, pack, textsOf, unpack } from './parts.js';

/** Sends parts of a request's run to its queue. A part is not divided again. */
export class QueueWorkers implements Workers {
  #ended: Progress = { steps: [], entries: [] };
  readonly #underway = new Map<RunRequest, Progress>();

  constructor(
    private readonly request: RunRequest,
    private readonly trace: RunTrace,
  ) {}

  /** Adds the progress of the parts to this process's own. */
  withParts(own: Progress): Progress {
    return sumOfProgress([own, this.#ended, ...this.#underway.values()]);
  }

  takes(part: 'servers' | 'branches' | 'rows' | 'partitions'): boolean {
    return !this.request.part && (part === 'servers' || (this.request.spread ?? []).includes(part));
  }

  runChild(parent: Job, definition: Definition, options: ChildOptions): Promise<RunEnd> {
    this.trace.noteCall(parent, options.log.subject, definition);
    return this.#send(parent, definition, options, parent.signal);
  }

  async runPartitions(run: Transformation): Promise<RunEnd | undefined> {
    const count = this.takes('partitions') ? await separablePartitions(run) : 0;
    return count > 1 ? this.#sendPartitions(run, count) : undefined;
  }

  /** As on one machine, the first failure stops the rest. */
  async #sendPartitions(run: Transformation, count: number): Promise<RunEnd> {
    const failing = new AbortController();
    const signal = AbortSignal.any([run.signal, failing.signal]);
    setMaxListeners(0, signal);
    const { parent, definition, variables, parameters, previous, log } = run;
    let failure: RunEnd['failure'];
    const ends = await Promise.all(
      Array.from({ length: count }, async (_, partition) => {
        const options = { variables, parameters, previous, log, arguments: run.arguments, partition };
        const end = await this.#send(parent, definition, options, signal);
        failure ??= end.failure;
        if (!end.result.ok) failing.abort();
        return end;
      }),
    );
    const result = Object.assign(new Result(), { ok: ends.every((end) => end.result.ok) });
    for (const end of ends) result.add(end.result);
    return { result, failure, setsResultRows: ends.some((end) => end.setsResultRows) };
  }

  async #send(
    parent: Run | undefined,
    { file }: Definition,
    options: ChildOptions,
    signal: AbortSignal,
  ): Promise<RunEnd> {
    const { log } = options;
    const jobs = jobsAround(parent);
    const request = this.#requestFor(file, jobs, options);
    const { report, part } = await execute(request, {
      signal,
      onStart: () => undefined,
      onLog: ({ subject, level, text }) => log.child(subject).write(level, text),
      onProgress: (progress) => this.#underway.set(request, progress),
    }).catch((error: unknown) => failedOutcome(file, messageOf(error)));
    this.#underway.delete(request);
    this.#ended = sumOfProgress([this.#ended, report]);
    const { failure } = report;
    if (part) {
      applyChanges(part.changes, jobs);
      return { result: unpack(part.result), setsResultRows: part.setsResultRows, failure };
    }
    log.error(failure?.message ?? '');
    const result = new Result();
    result.counters.errors = 1;
    return { result, setsResultRows: false, failure };
  }

  #requestFor(file: string, jobs: Job[], options: ChildOptions): RunRequest {
    const { folder, root, project, queue, allowsUnsetOutputs, repositoryName } = this.request;
    const ofMachine = builtInProperties();
    const properties = Object.entries(platform.settings.properties).filter(
      ([name, value]) => ofMachine[name] !== value,
    );
    return {
      folder,
      root,
      queue,
      file,
      allowsUnsetOutputs,
      repositoryName,
      project: { ...project, variables: Object.fromEntries(properties) },
      arguments: options.arguments && [...options.arguments],
      level: options.log.level,
      part: {
        variables: textsOf(options.variables),
        parameters: { ...options.parameters },
        previous: pack(options.previous ?? new Result()),
        jobs: jobs.map(({ definition, variables, passedBatchId }) => ({
          file: definition.file,
          variables: textsOf(variables),
          passedBatchId,
        })),
        partition: options.partition,
        heldConnections: jobs[0]?.workspace.held,
      },
    };
  }
}

import { reachableEntries, type EntryNode, type JobDefinition, type Successor } from '../document/job.js';
import { flagAt } from '../document/xml.js';
import { logFlow } from '../io/process/log-flow.js';
import { involvesOthers } from '../planner/effects.js';
import { readNode } from '../planner/read-node.js';
import { exposeSecrets } from '../project/secrets.js';
import { ConditionNotMet, type EntryDefinition } from '../sdk/define-entry.js';
import type { Log, LogLine } from '../sdk/log.js';
import type { Failure, Result } from '../sdk/result.js';
import type { Job } from '../sdk/run.js';
import { isStop } from '../sdk/stopping.js';
import { describePlace, messageOf } from '../values/errors.js';
import { platform } from '../values/platform.js';
import { join, type Ending } from './branches.js';
import { Execution } from './execution.js';
import { OpenFailures, type Incident } from './open-failures.js';

const KEPT_LOG_LINES = 5000;

/** An entry that is due, with the result it follows. */
interface Visit {
  entry: EntryNode;
  after: Result;
  /** The error whose red hop has led here. */
  incident?: Incident;
}

/** How an entry ended. */
interface Outcome {
  result: Result;
  /** Why it is false, if that comes from an error and not from a condition. */
  error?: Failure;
  hasWorked: boolean;
}

/** Walks a job from its Start entry, depth first, along the hops that each outcome selects. */
export class JobRun extends Execution<JobDefinition> implements Job {
  readonly kind = 'job';
  branches = 0;
  #successors = new Map<EntryNode, Successor[]>();
  readonly #types = new Map<EntryNode, EntryDefinition>();
  readonly #failures = new OpenFailures();
  #hasWorked = false;

  protected get self(): Job {
    return this;
  }

  get keepsOwnTimer(): boolean {
    return Boolean(this.parent) || !this.runtime.isScheduled;
  }

  runsFile(entry: EntryNode): boolean {
    return Object.values(this.#types.get(entry)?.settings ?? {}).some(({ kind }) => kind === 'reference');
  }

  protected async perform(): Promise<Result> {
    this.#successors = reachableEntries(this.definition);
    await this.openLogTables();
    for (const observer of this.runtime.observers) observer.runStarted?.(this);
    if (!this.parent) this.log.minimal('Start of job execution');
    const [start] = this.#successors.keys();
    const after = Object.assign(this.previous.copy(), { failure: undefined });
    if (this.parent?.kind === 'job') after.depth++;
    let result: Result;
    do result = await this.#join(await this.#walk({ entry: start, after }));
    while (flagAt(start.xml, 'repeat') && this.keepsOwnTimer && !this.signal.aborted);
    if (!result.ok || result.counters.errors) this.failure = result.failure;
    result.unrecovered = this.#failures.first;
    result.hasWorked = this.#hasWorked;
    if (!this.parent) this.log.minimal('Job execution finished');
    return result;
  }

  /** The last entry to run decides the result. A stack of what is still due keeps a loop's memory flat. */
  async #walk(first: Visit): Promise<Ending<Visit>> {
    let result = first.after.copy();
    for (const due = [first]; due.length && !this.signal.aborted;) {
      const visit = due.pop() as Visit;
      const { entry } = visit;
      const outcome = await this.#runEntry(entry, visit.after);
      const next = await this.#following(visit, outcome);
      result = outcome.result;
      if (!entry.parallel) due.push(...next.reverse());
      else if (next.length && !due.length) return { result, branches: next };
      else await this.#join({ result, branches: next });
      if (result.counters.errors && !next.length) result.ok = false;
    }
    return { result, branches: [] };
  }

  #join(ending: Ending<Visit>): Promise<Result> {
    return join(ending, (visit) => this.#launch(visit));
  }

  #launch(visit: Visit): Promise<Ending<Visit>> {
    this.log.basic(`Launched job entry [${visit.entry.name}] in parallel.`);
    this.branches++;
    return this.#walk({ ...visit, after: visit.after.copy() }).finally(() => this.branches--);
  }

  async #following({ entry, incident: earlier }: Visit, { result, error, hasWorked }: Outcome): Promise<Visit[]> {
    const { entries } = this.runtime;
    const outcome = (await entries.of(entry)).neverEvaluates ? undefined : result.ok ? 'success' : 'failure';
    if (earlier && hasWorked) this.#failures.recover(earlier);
    const open = earlier?.isRecovered ? undefined : earlier;
    let incident = open;
    const visits: Visit[] = [];
    for (const { entry: next, when } of this.#successors.get(entry) ?? []) {
      if ((when !== 'always' && when !== outcome) || this.signal.aborted) continue;
      const after = result.copy();
      after.depth++;
      if (!(await entries.of(next)).keepsErrors) after.counters.errors = result.counters.errors = 0;
      if (when === 'failure' && error) incident ??= this.#failures.add(entry, error);
      visits.push({ entry: next, after, incident: when === 'failure' ? incident : open });
    }
    if (error && !visits.length) this.#failures.add(entry, error);
    return visits;
  }

  async #runEntry(entry: EntryNode, result: Result): Promise<Outcome> {
    // This lets signals and other branches in, even if every entry of a loop is synchronous.
    await logFlow.giveWay(this);
    const { name } = entry;
    const logLines: LogLine[] = [];
    const log = this.log.child(name, undefined, (line) => {
      if (logLines.push(line) === 2 * KEPT_LOG_LINES) logLines.splice(0, KEPT_LOG_LINES);
    });

    const earlier = result.failure;
    const earlierError = result.counters.errors ? earlier : undefined;
    const earlierErrors = result.counters.errors;
    let evaluates = true;
    let hasThrown = false;
    if (entry.isStart) result = result.copy();
    else this.log.basic(`Starting entry [${name}]`);
    result.unrecovered = undefined;
    result.hasWorked = false;
    for (const observer of this.runtime.observers) observer.entryStarted?.(this, entry);

    try {
      const type = await this.runtime.entries.of(entry);
      this.#types.set(entry, type);
      const run = this.#prepareEntry(entry, type, result, log);
      evaluates = !type.neverEvaluates;
      result.ok = await run();
    } catch (error) {
      if (!isStop(error)) {
        log.error(`${messageOf(error)} (${describePlace({ file: this.definition.file, line: entry.xml.line })})`);
        result.failure = { step: name, message: messageOf(error) };
      }
      hasThrown = !(error instanceof ConditionNotMet);
      // The errors that an entry was only shown are not its own.
      result.counters.errors = earlierErrors ? 1 : result.counters.errors + 1;
      result.ok = false;
    }

    if (!result.ok && evaluates && result.failure === earlier)
      result.failure = this.signal.aborted ? undefined : { step: name, message: 'Its result was false.' };
    result.logLines = logLines;
    if (!entry.isStart) this.log.basic(`Finished job entry [${name}] (result=[${result.ok}])`);
    for (const observer of this.runtime.observers) observer.entryFinished?.(this, entry, result);
    return this.#outcomeOf(entry, result, hasThrown, earlierError);
  }

  /** Reads an entry's settings, with the job's variables as they are now, and gives what runs it. */
  #prepareEntry(entry: EntryNode, type: EntryDefinition, result: Result, log: Log): () => boolean | Promise<boolean> {
    const { name } = entry;
    const variables = this.variables.copy();
    this.runtime.outputGuard?.verifySettings(type.settings, entry.xml, variables);
    const { settings, named } = readNode(type, entry, variables, (each) => this.connection(each, variables));
    this.warnOfUnsetVariables(named, log);
    if (involvesOthers(type.effects?.(settings, variables) ?? [])) exposeSecrets();

    return () =>
      type.run({
        name,
        settings,
        result,
        variables,
        log,
        job: this,
        files: this.files,
        signal: this.signal,
        addResultFile: (path, fileType = 'GENERAL', comment = '') => {
          const origins = { origin: name, parentOrigin: this.definition.name };
          result.files.set(path, { path, type: fileType, ...origins, comment, time: platform.now() });
        },
      });
  }

  /** `earlierError` is one that the entry was shown, as a script is that tests the previous result. */
  #outcomeOf(entry: EntryNode, result: Result, hasThrown: boolean, earlierError: Failure | undefined): Outcome {
    const role = this.#types.get(entry)?.role ?? 'work';
    const { ok, unrecovered, failure, counters } = result;
    const hasWorked = ok && (role === 'work' || (role === 'job' && result.hasWorked));
    this.#hasWorked ||= hasWorked;
    // This job cannot tell that the child failed, so nothing that it goes on to do is a recovery.
    if (ok && unrecovered) this.#failures.add(entry, unrecovered);
    if (ok) return { result, hasWorked };
    let error: Failure | undefined;
    if (hasThrown) error = failure;
    else if (role === 'condition') error = earlierError;
    else if (role === 'job') error = unrecovered;
    else if (counters.errors) error = failure;
    return { result, hasWorked, error: error && { file: this.definition.file, ...error } };
  }
}

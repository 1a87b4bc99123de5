import { describePlace, messageOf } from '../model/errors.js';
import { reachableEntries, type EntryNode, type JobDefinition, type Successor } from '../model/job.js';
import { flagAt } from '../model/xml.js';
import { platform } from '../values/platform.js';
import { join, type Ending } from './branches.js';
import { Execution, isStop } from './execution.js';
import { logFlow } from './log-flow.js';
import type { LogLine } from './log.js';
import type { Result } from './result.js';
import { readSettings } from './settings.js';

const KEPT_LOG_LINES = 5000;

/** An entry that is due, with the result it follows. */
interface Visit {
  entry: EntryNode;
  after: Result;
}

/** Walks a job from its Start entry, depth first, along the hops that each outcome selects. */
export class JobRun extends Execution<JobDefinition> {
  readonly kind = 'job';
  /** How many parallel branches are under way. */
  branches = 0;
  #successors = new Map<EntryNode, Successor[]>();

  get keepsOwnTimer(): boolean {
    return Boolean(this.parent) || !this.runtime.isScheduled;
  }

  protected async perform(): Promise<Result> {
    this.#successors = reachableEntries(this.definition);
    await this.openLogTables();
    for (const observer of this.runtime.observers) observer.runStarted?.(this);
    if (!this.parent) this.log.minimal('Start of job execution');
    const [start] = this.#successors.keys();
    const after = Object.assign(this.previous.copy(), { failure: undefined });
    let result: Result;
    do result = await this.#join(await this.#walk({ entry: start, after }));
    while (flagAt(start.xml, 'repeat') && this.keepsOwnTimer && !this.signal.aborted);
    if (!result.ok || result.counters.errors) this.failure = result.failure;
    if (!this.parent) this.log.minimal('Job execution finished');
    return result;
  }

  /** The last entry to run decides the result. A stack of what is still due keeps a loop's memory flat. */
  async #walk(first: Visit): Promise<Ending<Visit>> {
    let result = first.after.copy();
    for (const due = [first]; due.length && !this.signal.aborted;) {
      const { entry, after } = due.pop() as Visit;
      const outcome = await this.#runEntry(entry, after);
      const next = await this.#following(entry, outcome);
      result = outcome;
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
    return this.#walk({ entry: visit.entry, after: visit.after.copy() }).finally(() => this.branches--);
  }

  async #following(entry: EntryNode, result: Result): Promise<Visit[]> {
    const { entries } = this.runtime;
    const outcome = (await entries.of(entry)).neverEvaluates ? undefined : result.ok ? 'success' : 'failure';
    const visits: Visit[] = [];
    for (const { entry: next, when } of this.#successors.get(entry) ?? []) {
      if ((when !== 'always' && when !== outcome) || this.signal.aborted) continue;
      const after = result.copy();
      after.entryNumber++;
      if (!(await entries.of(next)).keepsErrors) after.counters.errors = result.counters.errors = 0;
      visits.push({ entry: next, after });
    }
    return visits;
  }

  async #runEntry(entry: EntryNode, result: Result): Promise<Result> {
    // Lets signals and other branches in, even if every entry of a loop is synchronous.
    await logFlow.giveWay(this.signal);
    const { name } = entry;
    const logLines: LogLine[] = [];
    const log = this.log.child(name, undefined, (line) => {
      if (logLines.push(line) === 2 * KEPT_LOG_LINES) logLines.splice(0, KEPT_LOG_LINES);
    });
    const variables = this.variables.copy();
    const earlier = result.failure;
    let evaluates = true;
    if (entry.isStart) result = result.copy();
    else this.log.basic(`Starting entry [${name}]`);
    for (const observer of this.runtime.observers) observer.entryStarted?.(this, entry);
    try {
      const type = await this.runtime.entries.of(entry);
      const settings = readSettings(type.settings, entry.xml, {
        onRead: ({ kind }, value) => kind === 'path' && value && this.warnOfUnsetVariables(value as string, log),
        ...this.settingsScope(variables),
      });
      type.verify?.(settings);
      evaluates = !type.neverEvaluates;
      result.ok = await type.run({
        name,
        settings,
        result,
        variables,
        log,
        job: this,
        signal: this.signal,
        addResultFile: (path, fileType = 'GENERAL', comment = '') => {
          const origins = { origin: name, parentOrigin: this.definition.name };
          result.files.set(path, { path, type: fileType, ...origins, comment, time: platform.now() });
        },
      });
    } catch (error) {
      if (!isStop(error)) {
        log.error(`${messageOf(error)} (${describePlace({ file: this.definition.file, line: entry.xml.line })})`);
        result.failure = { step: name, message: messageOf(error) };
      }
      result.counters.errors++;
      result.ok = false;
    }
    if (!result.ok && evaluates && result.failure === earlier)
      result.failure = this.signal.aborted ? undefined : { step: name, message: 'Its result was false.' };
    result.logLines = logLines;
    if (!entry.isStart) this.log.basic(`Finished job entry [${name}] (result=[${result.ok}])`);
    for (const observer of this.runtime.observers) observer.entryFinished?.(this, entry, result);
    return result;
  }
}

import { Context, running, type ContextData } from '../host/context.js';
import type { Caller, RunServices } from '../host/services.js';
import { JobResult, type ResultData } from '../kettle/result.js';
import { VariableSpace } from '../kettle/runs.js';
import { wrap } from './interop/wrap.js';
import { Realm } from './realm.js';
import { scriptError } from './rhino/errors.js';
import { scriptOf } from './script.js';

export interface JobScriptTask {
  source: string;
  entry: ContextData;
  previous: ResultData;
}

/** The previous result after the script has run. `rows` is undefined if the script did not use them. */
export type JobScriptOutcome = Pick<ResultData, 'ok' | 'counts'> & Partial<Pick<ResultData, 'rows'>>;

/** Runs the JavaScript job entry. It succeeds if the value of the last statement is truthy. */
export function runJobScript(
  { source, entry, previous }: JobScriptTask,
  caller: Caller<RunServices>,
): JobScriptOutcome {
  const context = (running.context = new Context(entry, caller));
  const result = new JobResult(previous);
  const { counts } = previous;
  const { names, isDynamic, listsKeys } = scriptOf(source);
  const realm = new Realm(listsKeys);
  realm.define({
    errors: counts.errors,
    lines_input: counts.input,
    lines_output: counts.output,
    lines_updated: counts.updated,
    lines_rejected: counts.rejected,
    lines_read: counts.read,
    lines_written: counts.written,
    files_retrieved: counts.filesRetrieved,
    exit_status: counts.exitStatus,
    nr: previous.entryNumber,
    is_windows: process.platform === 'win32',
    rows: isDynamic || names.has('rows') ? wrap([...result.rows.items]) : undefined,
    _entry_: wrap(new VariableSpace(context, 0, 'JobEntry')),
    parent_job: wrap(new VariableSpace(context, 1, 'Run')),
    previous_result: wrap(result),
  });

  try {
    return { ok: Boolean(realm.run(source)), counts, rows: result.changedRows };
  } catch (error) {
    throw scriptError(error);
  } finally {
    context.close();
  }
}

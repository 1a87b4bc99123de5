import { directCaller } from '../../languages/host/services.js';
import { runJobScript, type JobScriptOutcome } from '../../languages/javascript/job-script.js';
import { checkScript, scriptOf } from '../../languages/javascript/script.js';
import type { ResultData } from '../../languages/kettle/result.js';
import { packRows, unpackRows } from '../../io/spill/packed-rows.js';
import { defineEntry, formatLogLine, text, type Result } from '../../sdk/index.js';
import { contextData, effectsOfCode, runServices } from '../../steps/shared/scripts/run-services.js';
import type { Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { memoize } from '../../values/memoize.js';
import { materializedRow } from '../shared/result-row.js';

export default defineEntry({
  type: 'EVAL',
  name: 'JavaScript',
  role: 'condition',
  summary: 'Runs JavaScript. The outcome is whether the value of its last statement is true.',
  settings: { source: text('script', { label: 'JavaScript', language: 'javascript' }) },
  effects: ({ source }) => effectsOfCode([source]),
  keepsErrors: true,
  verify: ({ source }) => checkScript(source),
  async check(context) {
    const { checkScripts } = await import('../../steps/shared/scripts/check-code.js');
    checkScripts([context.settings.source], new Map(), context);
  },
  async run({ name, settings: { source }, result, variables, log, job, signal }) {
    const owner = { name, variables, log, run: job };
    const { mayBlock, isDynamic } = scriptOf(source);
    const rows = isDynamic || /rows/i.test(source) ? result.rows.map(materializedRow) : [];
    const task = { source, entry: contextData(owner), previous: dataOf(result, rows) };
    result.counters.errors = 0;
    const outcome = mayBlock
      ? await (
          await import('../../languages/thread/run-on-thread.js')
        ).runOnThread('jobScript', task, runServices(owner), signal)
      : runJobScript(task, directCaller(runServices(owner)));
    apply(outcome, result);
    return outcome.ok;
  },
});

function dataOf(
  { ok, entryNumber, counters, deleted, filesRetrieved, exitStatus, files, logLines }: Result,
  rows: Result['rows'],
): ResultData {
  return {
    ok,
    entryNumber,
    counts: { ...counters, deleted, filesRetrieved, exitStatus },
    rows: { values: packRows(rows.map(({ row }) => row)), fields: rows.map(({ layout }) => layout.fields) },
    files: [...files.keys()],
    logText: logLines.map(formatLogLine).join('') || null,
  };
}

function apply(
  { counts: { deleted, filesRetrieved, exitStatus, ...counters }, rows }: JobScriptOutcome,
  result: Result,
): void {
  Object.assign(result, { deleted, filesRetrieved, exitStatus, counters: { ...counters, errors: 0 } });
  const layoutOf = memoize((fields: readonly Field[]) => new Layout(fields));
  if (rows) result.rows = unpackRows(rows.values).map((row, i) => ({ layout: layoutOf(rows.fields[i]), row }));
}

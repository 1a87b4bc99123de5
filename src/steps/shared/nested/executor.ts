import { randomUUID } from 'node:crypto';
import { fileUrl } from '../../../io/file-system/names.js';
import type { Definition } from '../../../project/workspace.js';
import {
  expandedField,
  flag,
  formatLogLine,
  group,
  integer,
  list,
  Result,
  targetStep,
  text,
  usedIf,
  type ChildCall,
  type ChildOptions,
  type Run,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import { comparator } from '../../../values/compare.js';
import { field } from '../../../values/field.js';
import { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { passedField } from '../result-rows.js';
import { groupsOf, type Grouping } from './groups.js';

/** The fields of the row that tells how a run went, in their order. */
const reportFields = {
  millis: text('execution_time_field', { label: 'Execution time (ms)', names: 'new field' }),
  ok: text('execution_result_field', { label: 'Execution result', names: 'new field' }),
  errors: text('execution_errors_field', { label: 'Number of errors', names: 'new field' }),
  read: text('execution_lines_read_field', { label: 'Number of rows read', names: 'new field' }),
  written: text('execution_lines_written_field', { label: 'Number of rows written', names: 'new field' }),
  input: text('execution_lines_input_field', { label: 'Number of rows input', names: 'new field' }),
  output: text('execution_lines_output_field', { label: 'Number of rows output', names: 'new field' }),
  rejected: text('execution_lines_rejected_field', { label: 'Number of rows rejected', names: 'new field' }),
  updated: text('execution_lines_updated_field', { label: 'Number of rows updated', names: 'new field' }),
  deleted: text('execution_lines_deleted_field', { label: 'Number of rows deleted', names: 'new field' }),
  filesRetrieved: text('execution_files_retrieved_field', { label: 'Number of files retrieved', names: 'new field' }),
  exitStatus: text('execution_exit_status_field', { label: 'Exit status', names: 'new field' }),
  logText: text('execution_log_text_field', { label: 'Execution logging text', names: 'new field' }),
  logChannel: text('execution_log_channelid_field', { label: 'Log channel ID', names: 'new field' }),
};
type ReportKey = keyof typeof reportFields;

/** What the steps that run a transformation and a job for each group of rows have in common. */
export const executorSettings = {
  groupSize: integer('group_size', {
    label: 'Number of rows to send',
    about: 'With 0, one run gets all the rows. If it is empty, the field or the duration decides.',
  }),
  groupField: usedIf(
    ({ groupSize }: { groupSize: number }) => groupSize < 0,
    expandedField('group_field', { label: 'Field to group rows on' }),
  ),
  groupMillis: integer('group_time', { label: 'Duration time when collecting rows' }),
  parameters: list(
    'parameters/variablemapping',
    {
      name: text('variable', { label: 'Variable / Parameter name' }),
      field: text('field', { label: 'Field to use', names: 'field' }),
      value: text('input', { label: 'Static input value' }),
    },
    { label: 'Parameters', getFields: { from: 'parameters', name: 'variable', value: 'input' } },
  ),
  inherits: flag('parameters/inherit_all_vars', { label: 'Inherit all variables from the transformation' }),
  reportTarget: targetStep('execution_result_target_step', { label: 'Target step for the execution results' }),
  report: group('', reportFields, { label: 'Fields of the execution results' }),
  rowsTarget: targetStep('result_rows_target_step', { label: 'Target step for result rows' }),
  rowFields: list('result_rows_field', passedField, { label: 'Expected layout for result rows' }),
  filesTarget: targetStep('result_files_target_step', { label: 'Target step for result files information' }),
  fileField: text('result_files_file_name_field', { label: 'Result file name field', names: 'new field' }),
};
type Settings = SettingsOf<typeof executorSettings>;

export const executorCall = ({ parameters, inherits, rowsTarget, rowFields }: Settings): ChildCall => ({
  parameters,
  inherits,
  resultTarget: rowsTarget,
  rowNames: rowFields.map(({ name }) => name),
});

const reportKeys = ({ report }: Settings): ReportKey[] =>
  (Object.keys(report) as ReportKey[]).filter((key) => report[key]);

export function reportLayout(settings: Settings): Layout {
  const lengths: Partial<Record<ReportKey, number>> = { millis: 15, exitStatus: 3 };
  const fields = reportKeys(settings).map((key) => {
    const name = settings.report[key];
    if (key === 'ok') return field(name, 'Boolean');
    if (key === 'logText' || key === 'logChannel')
      return field(name, 'String', key === 'logChannel' ? { length: 50 } : {});
    return field(name, 'Integer', { length: lengths[key] ?? 9, precision: 0 });
  });
  return Layout.empty.add(...fields);
}

/** Sends rows to a target, if one is named and its hop is enabled. */
export async function sendTo(step: Step, target: string, rows: Iterable<Row>): Promise<void> {
  if (!target || !step.leadsTo(target)) return;
  const outlet = step.target(target);
  for (const row of rows) {
    outlet.put(row);
    if (outlet.size >= step.batchRows) await step.flush();
  }
  await step.deliver();
}

function groupingOf({ groupSize, groupField, groupMillis }: Settings, input: Layout): Grouping {
  if (groupSize >= 0) return { size: groupSize };
  if (!groupField || !input.size) return { millis: groupMillis };
  const { index, field: key } = input.find(groupField);
  const compare = comparator(key);
  // As in Kettle, rows with a null key join the group after them.
  return { startsGroup: (row, before) => before[index] !== null && compare(before[index], row[index]) !== 0 };
}

type ChildInputs = Pick<ChildOptions, 'variables' | 'parameters'>;

export interface Executor {
  /** Called with each group before its run. `isFull` tells whether it has as many rows as a group may. */
  inputsFor(rows: Row[], isFull: boolean): Promise<ChildInputs> | ChildInputs;
  /** Sends on the result rows and, through `report`, the row that tells how the run went. */
  finish(child: Run, result: Result, report: (ok: boolean) => Promise<void>): Promise<void>;
}

/** Runs a file for each group of the step's rows, and sends on what came of it. A run that fails does not fail the step. */
export async function executeGroups(
  step: Step,
  settings: Settings,
  definition: Definition,
  executor: Executor,
): Promise<void> {
  const { layout } = step.input;
  const keys = reportKeys(settings);
  const keepsLog = settings.reportTarget && settings.report.logText;
  for await (const rows of groupsOf(step.input, groupingOf(settings, layout))) {
    const inputs = await executor.inputsFor(rows, rows.length === settings.groupSize);
    const previous = Object.assign(new Result(), { rows: rows.map((row) => ({ layout, row })) });
    let logText = '';
    const log = keepsLog
      ? step.log.child(step.log.subject, step.log.level, (line) => (logText += formatLogLine(line)))
      : step.log;
    const child = step.run.child(definition, { previous, log, arguments: step.run.arguments, ...inputs });
    const result = await step.idle(child.execute());
    if (step.signal.aborted) await step.flush();

    await executor.finish(child, result, async (ok) => {
      if (!settings.reportTarget) return;
      const report = {
        ...result,
        ...result.counters,
        ok,
        logText,
        logChannel: randomUUID(),
        millis: Date.now() - child.startedAt,
      };
      await sendTo(step, settings.reportTarget, [keys.map((key) => report[key])]);
    });
    const files = [...result.files.keys()].map((path) => (settings.fileField ? [fileUrl(path)] : []));
    await sendTo(step, settings.filesTarget, files);
    await step.flush();
  }
}

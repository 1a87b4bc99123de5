import type { Variables } from '../../project/variables.js';
import { defineStep, inheritVariables, fetchReference, reference, runsFile, type ResultRow } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { sameName } from '../../values/names.js';
import type { Row } from '../../values/value.js';
import {
  executeGroups,
  executorCall,
  executorSettings,
  reportLayout,
  sendTo,
  type Executor,
} from '../shared/nested/executor.js';
import { layoutOfPassed } from '../shared/result-rows.js';

export default defineStep({
  type: 'JobExecutor',
  name: 'Job executor',
  kind: 'transform',
  summary: 'Runs a job for each row or group of rows. One that fails shows only in the reported result.',
  settings: {
    job: reference('job', { name: 'job_name', directory: 'directory_path' }, { label: 'Job' }),
    ...executorSettings,
  },
  effects: (settings) => [runsFile(settings.job, executorCall(settings))],
  checkFields({ settings, input }) {
    for (const each of settings.parameters) if (each.field) input.find(each.field);
  },
  start: ({ settings, step }) => fetchReference(settings.job, 'job', step.run),
  layout: () => undefined,
  targetLayout({ settings }, target) {
    if (sameName(settings.rowsTarget, target)) return layoutOfPassed(settings.rowFields);
    if (sameName(settings.reportTarget, target)) return reportLayout(settings);
    // Kettle gives the field this name, whatever the setting says.
    return new Layout(settings.fileField ? [field('filename', 'String', { length: 255 })] : []);
  },
  // Rows go only to the targets.
  expectedLayout: () => Layout.empty,
  create({ settings, input, started: definition, step }) {
    const fromFields = settings.parameters
      .filter((each) => each.field)
      .map(({ name, field: source }) => ({ name, read: input.find(source).readerAs('String') }));
    const declaredPart = ({ layout, row }: ResultRow): Row =>
      settings.rowFields.map(({ name, type }, index) => {
        if (layout.fields.at(index)?.type === type) return layout.columns[index].reader()(row);
        throw new Error(
          `The result field "${name}" is declared as ${type}, but the job's rows are ${layout.toString()}.`,
        );
      });
    // As in Kettle, each run starts with the variables that the run before it left.
    let left: Variables | undefined;
    const executor: Executor = {
      inputsFor([first]) {
        const outer = step.variables.copy();
        for (const { name, read } of fromFields) outer.set(name, read(first) ?? '');
        const { variables, parameters = {} } = inheritVariables(
          definition,
          outer,
          settings.parameters,
          settings.inherits,
        );
        return { variables: left?.setAll(parameters) ?? variables, parameters };
      },
      async finish(child, { rows, ok }, report) {
        left = child.variables.copy();
        await report(ok);
        if (settings.rowsTarget) await sendTo(step, settings.rowsTarget, rows.map(declaredPart));
      },
    };
    return { run: () => executeGroups(step, settings, definition, executor) };
  },
});

import { defineStep, inheritVariables, fetchReference, runsFile, targetStep } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { nativeFormatter } from '../../values/java-text.js';
import { Layout, type Column } from '../../values/layout.js';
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
import { transformationSetting } from '../shared/nested/sub-transformation.js';
import { layoutOfPassed, rowsAs } from '../shared/result-rows.js';

/** As in Kettle, the field's mask holds only in a group that is full. Any other gives Java's own text for the value. */
function parameterReader(column: Column): (row: Row, isFull: boolean) => string | null {
  const readMasked = column.readerAs('String');
  const format = nativeFormatter(column.field);
  return (row, isFull) => (isFull ? readMasked(row) : format(row[column.index]));
}

export default defineStep({
  type: 'TransExecutor',
  name: 'Transformation executor',
  kind: 'transform',
  summary: 'Runs a transformation for each row or group of rows. One that fails shows only in the error count.',
  differences: [
    "A parameter is its field's value in the group's last row. Kettle can shift the fields after a null, or use the next group's row.",
    "A parameter's value is worked out anew for each run. In Kettle, a variable in it can have the value of the run before.",
    "The child's `Internal.*` variables name its own file and folder. When it inherits variables, Kettle gives it the parent's.",
  ],
  settings: {
    transformation: transformationSetting,
    ...executorSettings,
    copyTarget: targetStep('executors_output_step', {
      label: 'Target step for the input rows',
      about: 'This step gets the rows that came in, unchanged.',
    }),
  },
  effects: (settings) => [
    runsFile(settings.transformation, { ...executorCall(settings), copyTarget: settings.copyTarget }),
  ],
  start: ({ settings, step }) => fetchReference(settings.transformation, 'transformation', step.run),
  layout: () => undefined,
  targetLayout({ settings, input }, target) {
    if (sameName(settings.reportTarget, target)) return reportLayout(settings);
    if (sameName(settings.filesTarget, target))
      return new Layout(settings.fileField ? [field(settings.fileField, 'String')] : []);
    // Result rows bring their own layout.
    return sameName(settings.rowsTarget, target) ? undefined : input;
  },
  expectedLayout: ({ settings, target }) => (target === undefined ? Layout.empty : layoutOfPassed(settings.rowFields)),
  create({ settings, input, started: definition, step }) {
    const { rowsTarget, inherits } = settings;
    const sendsRows = rowsTarget !== '' && step.leadsTo(rowsTarget);
    const parameters = settings.parameters.map((each) => ({
      ...each,
      read: input.has(each.field) ? parameterReader(input.find(each.field)) : undefined,
    }));
    const executor: Executor = {
      async inputsFor(rows, isFull) {
        if (settings.copyTarget)
          await sendTo(
            step,
            settings.copyTarget,
            rows.map((row) => row.slice()),
          );
        const outer = step.variables.copy();
        const listed = parameters.map(({ name, field: source, value, read }) => {
          const given = read?.(rows[rows.length - 1], isFull) ?? '';
          if (given.trim()) return { name, value: given };
          if (!value.trim() && (source.trim() || !inherits)) outer.set(name, '');
          return { name, value };
        });
        const inputs = inheritVariables(definition, outer, listed, inherits);
        // As in Kettle, it inherits the transformation's variables as they are now, and not the step's, which date from the start.
        return inherits ? { ...inputs, variables: step.run.variables.copy().setAll(inputs.parameters ?? {}) } : inputs;
      },
      async finish(child, { rows }, report) {
        if (child.kind !== 'transformation') return;
        if (child.sourcesStopped) step.run.stopSources();
        if (sendsRows && rows.length) {
          step.announce(rows[0].layout.materialized(), rowsTarget);
          await sendTo(step, rowsTarget, rowsAs(step.target(rowsTarget).layout as Layout, rows));
        }
        // As in Kettle, only a transformation that could not start is reported as false.
        await report(child.hasStarted);
      },
    };
    return {
      async run() {
        await executeGroups(step, settings, definition, executor);
        if (sendsRows) step.announce(layoutOfPassed(settings.rowFields), rowsTarget);
      },
    };
  },
});

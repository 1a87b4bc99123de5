import { handDown } from '../../engine/child-run.js';
import { defineStep } from '../../engine/define-step.js';
import { loadReference } from '../../engine/references.js';
import { targetStep } from '../../engine/settings.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { layoutOfPassed, rowsAs } from '../shared/result-rows.js';
import { declareTableUse } from '../shared/table-users.js';
import { executeGroups, executorSettings, isTarget, reportLayout, sendTo, type Executor } from './shared/executor.js';
import { transformationSetting } from './shared/sub-transformation.js';

export default defineStep({
  type: 'TransExecutor',
  summary: 'Runs a transformation for each row or group of rows. One that fails shows only in the error count.',
  differences: ["A parameter is always its field's text in the group's last row. Kettle shifts fields after a null."],
  settings: {
    transformation: transformationSetting,
    ...executorSettings,
    copyTarget: targetStep('executors_output_step', { about: 'Gets the input rows.' }),
  },
  start({ settings, step }) {
    declareTableUse(step, 'any table');
    return loadReference(settings.transformation, 'transformation', step.run);
  },
  layout: () => undefined,
  targetLayout({ settings, input }, target) {
    if (isTarget(settings.reportTarget, target)) return reportLayout(settings);
    if (isTarget(settings.filesTarget, target))
      return new Layout(settings.fileField ? [field(settings.fileField, 'String')] : []);
    // Result rows bring their own layout.
    return isTarget(settings.rowsTarget, target) ? undefined : input;
  },
  create({ settings, input, started: definition, step }) {
    const { rowsTarget, inherits } = settings;
    const sendsRows = rowsTarget !== '' && step.leadsTo(rowsTarget);
    const parameters = settings.parameters.map((each) => ({
      ...each,
      read: input.has(each.field) ? input.find(each.field).readerAs('String') : undefined,
    }));
    const executor: Executor = {
      async prepare(rows) {
        if (settings.copyTarget)
          await sendTo(
            step,
            settings.copyTarget,
            rows.map((row) => row.slice()),
          );
        const outer = step.variables.copy();
        const listed = parameters.map(({ name, field: source, value, read }) => {
          const given = read?.(rows[rows.length - 1]) ?? '';
          if (given.trim()) outer.set(name, given);
          else if (!value.trim() && (source.trim() || !inherits)) outer.set(name, '');
          return { name, value: given.trim() ? '' : value };
        });
        return handDown(definition, outer, listed, inherits);
      },
      async finish(child, { rows }, report) {
        if (child.kind !== 'transformation') return;
        if (child.sourcesStopped) step.run.stopSources();
        if (sendsRows && rows.length) {
          step.announce(rows[0].layout, rowsTarget);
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

import { defineEntry, flag, inheritVariables, fetchReference, reference, runsFile } from '../../sdk/index.js';
import { childCall, childSettings, refuseRemote, runChildren } from '../shared/control/child-entry.js';
import { logFileEffects } from '../shared/control/launching.js';
import { textOfField } from '../shared/result-row.js';

export default defineEntry({
  type: 'TRANS',
  name: 'Transformation',
  summary: 'Runs a transformation, once or for each result row.',
  settings: {
    transformation: reference(
      'transformation',
      { name: 'transname', directory: 'directory' },
      { label: 'Transformation' },
    ),
    clearsRows: flag('clear_rows', { label: 'Clear results rows before execution' }),
    clearsFiles: flag('clear_files', { label: 'Clear results files before execution' }),
    ...childSettings,
    isClustered: flag('cluster', {
      label: 'Run this transformation in a clustered mode',
      about: 'It is refused, unless a run configuration is named.',
    }),
  },
  effects: (settings) => [runsFile(settings.transformation, childCall(settings)), ...logFileEffects(settings)],
  verify: (settings) => refuseRemote(settings),
  async run(context) {
    const { settings, result, variables, job } = context;
    const definition = await fetchReference(settings.transformation, 'transformation', job);
    return runChildren(context, definition, (row) => {
      if (settings.clearsRows) result.rows = [];
      if (settings.clearsFiles) result.files.clear();
      for (const { name, field, value } of settings.parameters) {
        if (!field.trim()) continue;
        // A value beside the field wins. It sees the variable as it was, unless the row has nothing for it.
        const fromRow = row ? textOfField(row, field) : '';
        if (fromRow ? !value.trim() : variables.get(name)) variables.set(name, fromRow);
      }
      const inputs = inheritVariables(definition, variables, settings.parameters, settings.passesAll);
      // The run for the next row starts from these values.
      for (const { name, value } of settings.parameters)
        if (name && value.trim()) variables.set(name, inputs.parameters?.[name]);
      return inputs;
    });
  },
});

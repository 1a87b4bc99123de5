import { handDown } from '../../engine/child-run.js';
import { defineEntry } from '../../engine/define-entry.js';
import { loadReference } from '../../engine/references.js';
import { flag, reference } from '../../engine/settings.js';
import { childSettings, refuseRemote, runChildren } from './shared/child-entry.js';
import { textOfField } from './shared/result-row.js';

export default defineEntry({
  type: 'TRANS',
  summary: 'Runs a transformation, once or for each result row.',
  settings: {
    transformation: reference('transformation', { name: 'transname', directory: 'directory' }),
    clearsRows: flag('clear_rows'),
    clearsFiles: flag('clear_files'),
    ...childSettings,
  },
  verify: (settings) => refuseRemote(settings),
  run(context) {
    const { settings, result, variables, job } = context;
    const definition = loadReference(settings.transformation, 'transformation', job);
    const listed = settings.parameters.filter(({ name }) => name);
    const names = listed.map(({ name }) => name);
    return runChildren(context, definition, (row) => {
      if (settings.clearsRows) result.rows = [];
      if (settings.clearsFiles) result.files.clear();
      for (const { name, field } of listed) if (field.trim()) variables.set(name, row ? textOfField(row, field) : '');
      // A value outranks a field, and sees the parameters before it.
      for (const { name, value } of listed) {
        const text = variables.expand(value);
        if (text.trim()) variables.set(name, text);
      }
      return handDown(definition, variables, names, settings.passesAll);
    });
  },
});

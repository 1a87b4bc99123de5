import { defineStep, newField, rowForRow } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import type { Row } from '../../values/value.js';
import { requireResultName } from '../shared/result-field.js';

export default defineStep({
  type: 'DetectLastRow',
  name: 'Identify last row in a stream',
  kind: 'transform',
  summary: 'Adds a field that is true in the last row only.',
  settings: { resultField: newField('resultfieldname', { label: 'Result fieldname', expands: true }) },
  flow: rowForRow,
  keepsLazy: true,
  start({ settings }) {
    requireResultName(settings.resultField);
  },
  layout: ({ settings, input }) => input.add(field(settings.resultField, 'Boolean')),
  create({ step }) {
    let held: Row | undefined;
    return {
      row(row) {
        const previous = held;
        held = row;
        previous?.push(false);
        return previous;
      },
      end() {
        if (held) step.put([...held, true]);
      },
    };
  },
});

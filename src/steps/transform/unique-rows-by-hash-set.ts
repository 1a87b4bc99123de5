import { writeValue } from '../../io/spill/row-codec.js';
import { RowMap } from '../../io/spill/row-map.js';
import { defineStep } from '../../sdk/index.js';
import { readsListedOrAll } from '../shared/flows.js';
import { columnsOrAll, fieldList } from '../shared/rows/columns.js';
import { duplicateRejecter, duplicateSettings } from '../shared/rows/duplicates.js';
import { storageOf } from '../shared/rows/storage.js';

export default defineStep({
  type: 'UniqueRowsByHashSet',
  name: 'Unique rows (HashSet)',
  kind: 'transform',
  summary: 'Keeps the first row with each key. The input does not have to be sorted.',
  differences: [
    'Keys are always compared by value. Unless it is set to store the values, Kettle drops any row whose hash it has seen before.',
  ],
  settings: {
    keys: fieldList('fields/field', {
      label: 'Fields to compare on',
      column: 'Fieldname',
      about: 'If no field is listed, whole rows are compared.',
    }),
    ...duplicateSettings,
  },
  flow: ({ keys }) => ({ ...readsListedOrAll(keys), decides: 'reads' }),
  keepsLazy: true,
  create({ settings, input, step }) {
    // As in Kettle, values must be identical: lazy values are compared as text, and BigNumbers also by their scale.
    const keys = columnsOrAll(input, settings.keys);
    const seen = new RowMap(storageOf(step), (row, out) => {
      for (let i = 0; i < keys.length; i++) writeValue(row[keys[i].index], out);
    });
    const reject = duplicateRejecter(step, settings, 'UNRH001');
    return {
      row(row) {
        if (seen.add(row)) return row;
        step.counters.rejected++;
        return reject?.(row);
      },
    };
  },
});

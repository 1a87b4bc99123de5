import { defineStep } from '../../sdk/index.js';
import { RowMap } from '../../io/spill/row-map.js';
import { writeValue } from '../../io/spill/row-codec.js';
import { columnsOrAll, fieldList } from '../shared/rows/columns.js';
import { duplicateRejecter, duplicateSettings } from '../shared/rows/duplicates.js';
import { storageOf } from '../shared/rows/storage.js';
import { readsListedOrAll } from '../shared/flows.js';

export default defineStep({
  type: 'UniqueRowsByHashSet',
  name: 'Unique rows (HashSet)',
  kind: 'transform',
  summary: 'Keeps the first row of each key, in whatever order rows come.',
  differences: [
    'Keys are always compared by value. Unless told to store values, Kettle drops any row whose hash it has seen.',
  ],
  settings: {
    keys: fieldList('fields/field', {
      label: 'Fields to compare on',
      column: 'Fieldname',
      about: 'If no field is listed, whole rows are compared.',
    }),
    ...duplicateSettings,
  },
  flow: ({ keys }) => readsListedOrAll(keys),
  keepsLazy: true,
  pureUpTo: 'create',
  create({ settings, input, step }) {
    // As in Kettle, values must be exactly alike: lazy ones by their text, and BigNumbers in their scale too.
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

import { defineStep, integer, newField } from '../../sdk/index.js';
import { addLongs } from '../../values/long.js';
import type { Long } from '../../values/value.js';
import { readsListedOrAll } from '../shared/flows.js';
import { changeDetector, columnsOrAll, counterField, fieldList } from '../shared/rows/columns.js';

export default defineStep({
  type: 'FieldsChangeSequence',
  name: 'Add value fields changing sequence',
  kind: 'transform',
  summary: 'Adds a counter that starts again whenever some fields change.',
  settings: {
    resultField: newField('resultfieldName', { label: 'Result field' }),
    start: integer('start', { label: 'Start at value', default: 1 }),
    increment: integer('increment', { label: 'Increment by', default: 1 }),
    keys: fieldList('fields/field', {
      label: 'Init sequence if value of following fields change',
      column: 'Field',
      about: 'If no field is listed, whole rows are compared.',
    }),
  },
  flow: ({ keys }) => ({ ...readsListedOrAll(keys), decides: [] }),
  errorCode: 'FieldsChangeSequence001',
  errorField: ({ resultField }) => resultField,
  keepsLazy: true,
  layout: ({ settings, input }) => (settings.resultField ? input.add(counterField(settings.resultField)) : input),
  create({ settings: { resultField, start, increment, keys }, input }) {
    const hasChanged = changeDetector(columnsOrAll(input, keys));
    let next: Long = start;
    return {
      row(row) {
        if (hasChanged(row)) next = start;
        if (resultField) row.push(next);
        next = addLongs(next, increment);
        return row;
      },
    };
  },
});

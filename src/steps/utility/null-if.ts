import { changedField, defineStep, list, rowForRow, text } from '../../sdk/index.js';
import { comparator } from '../../values/compare.js';
import { converter } from '../../values/convert.js';
import { field, materialized } from '../../values/field.js';
import { inputNames } from '../shared/get-fields.js';

export default defineStep({
  type: 'NullIf',
  name: 'Null if',
  kind: 'map',
  summary: 'Sets a field to null where it holds a given value.',
  traits: ['has independent copies'],
  settings: {
    fields: list(
      'fields/field',
      {
        name: changedField('name', { label: 'Name', inject: 'FIELDNAME' }),
        value: text('value', {
          label: 'Value to turn to NULL',
          about: "It is read with the field's mask.",
          inject: 'FIELDVALUE',
        }),
      },
      { label: 'Fields', getFields: inputNames },
    ),
  },
  flow: rowForRow,
  keepsLazy: true,
  stateless({ settings, input }) {
    const rules = settings.fields.map(({ name, value }) => {
      const column = input.find(name);
      const target = materialized(column.field);
      const unwanted = converter(field(name, 'String', { mask: target.mask }), target)(value || null);
      return { index: column.index, read: column.reader(), compare: comparator(target), unwanted };
    });
    return (row) => {
      for (const { index, read, compare, unwanted } of rules) if (compare(read(row), unwanted) === 0) row[index] = null;
      return row;
    };
  },
});

import { changedField, defineStep, expandedField, list } from '../../sdk/index.js';
import { namesOf } from '../../values/names.js';
import { ValueError } from '../../values/value.js';
import { requireListedOnce, materializingFirst, withMaterialized } from '../shared/editing/in-place.js';
import { inputNames } from '../shared/get-fields.js';

export default defineStep({
  type: 'SetValueField',
  name: 'Set field value',
  kind: 'map',
  summary: 'Sets fields to the values of other fields, in the order of the list.',
  settings: {
    copies: list(
      'fields/field',
      {
        name: changedField('name', { label: 'Field name', expands: true, inject: 'FIELD_NAME' }),
        source: expandedField('replaceby', { label: 'Replace by value from field', inject: 'REPLACE_BY_FIELD_VALUE' }),
      },
      { label: 'Fields', getFields: inputNames },
    ),
  },
  flow: ({ copies }) => ({ decides: [], makes: copies.map(({ name, source }) => ({ name, from: [source] })) }),
  errorCode: 'SetValueField001',
  keepsLazy: true,
  layout: ({ settings, input }) => withMaterialized(input, namesOf(settings.copies)),
  stateless({ settings, input, output }) {
    requireListedOnce(namesOf(settings.copies));
    const copies = settings.copies.map(({ name, source }) => {
      const to = output.find(name);
      const from = output.find(source);
      if (to.field.type !== from.field.type)
        throw new ValueError(
          `The ${to.field.type} "${name}" cannot take the value of the ${from.field.type} "${source}".`,
        );
      return { index: to.index, read: from.reader() };
    });
    return materializingFirst(input, output, (row) => {
      for (const { index, read } of copies) row[index] = read(row);
      return row;
    });
  },
});

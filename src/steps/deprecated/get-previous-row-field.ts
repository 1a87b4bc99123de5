import { defineStep, fieldName, list, newField, rowForRow } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { joined, nullRow } from '../../values/layout.js';
import { ValueError } from '../../values/value.js';
import { columnsNamed } from '../shared/rows/columns.js';

export default defineStep({
  type: 'GetPreviousRowField',
  name: 'Get previous row fields',
  kind: 'transform',
  summary: 'Adds the values that the listed fields had in the previous row.',
  settings: {
    fields: list(
      'fields/field',
      {
        name: fieldName('in_stream_name', { label: 'In stream field' }),
        target: newField('out_stream_name', { label: 'Out stream field', expands: true }),
      },
      { label: 'Fields', getFields: { from: 'input', name: 'in_stream_name' } },
    ),
  },
  flow: rowForRow,
  errorCode: 'GetPreviousRowField001',
  keepsLazy: true,
  layout: ({ settings, input }) =>
    input.add(
      ...settings.fields.map(({ name, target }) => {
        if (!target) throw new ValueError(`The field for the previous "${name}" has no name.`);
        const { type, length, precision, mask } = input.find(name).field;
        return field(target, type, { length, precision, mask });
      }),
    ),
  create({ settings, input }) {
    const readers = columnsNamed(input, settings.fields).map((column) => column.reader());
    let previous = nullRow(readers.length);
    return {
      row(row) {
        const result = joined(row, previous);
        previous = readers.map((read) => read(row));
        return result;
      },
    };
  },
});

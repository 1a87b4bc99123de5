import { defineStep, fieldName, list, newField, text } from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { field, materialized } from '../../values/field.js';
import { compatibleFormatter } from '../../values/java-text.js';
import { ValueError } from '../../values/value.js';

export default defineStep({
  type: 'ValueMapper',
  name: 'Value mapper',
  kind: 'map',
  summary: "Replaces a field's values by a list, in place or into a new field.",
  settings: {
    name: fieldName('field_to_use', { inject: 'FIELDNAME' }),
    targetName: newField('target_field', {
      inject: 'TARGET_FIELDNAME',
      about: 'If empty, the field itself is changed.',
    }),
    otherwise: text('non_match_default', { inject: 'NON_MATCH_DEFAULT' }),
    pairs: list('fields/field', {
      source: text('source_value', { inject: 'SOURCE', about: 'An empty one matches null.' }),
      target: text('target_value', { inject: 'TARGET' }),
    }),
  },
  flow: ({ name, targetName }) => ({ changes: targetName ? [] : [name] }),
  keepsLazy: true,
  layout({ settings: { name, targetName, otherwise, pairs }, input }) {
    if (!targetName) return input.change(name, materialized);
    const length = pairs.reduce((longest, { target }) => Math.max(longest, target.length), otherwise.length) || -1;
    return input.add(field(targetName, 'String', { length }));
  },
  stateless({ settings: { name, targetName, otherwise, pairs }, input, output }) {
    if (pairs.filter(({ source }) => !source).length > 1) throw new ValueError('Only one source value may be empty.');
    const column = input.find(name);
    const read = column.reader();
    const format = compatibleFormatter(materialized(column.field));
    const targets = new Map(pairs.map(({ source, target }) => [source, target || null]));
    const place = targetName ? input.size : column.index;
    const convert = converter(field(name, 'String'), output.fields[place]);
    return (row) => {
      const value = read(row);
      const source = format(value) ?? '';
      const target = targets.get(source);
      if (target !== undefined) row[place] = convert(target);
      else if (source && otherwise) row[place] = convert(otherwise);
      else row[place] = targetName ? null : value;
      return row;
    };
  },
});

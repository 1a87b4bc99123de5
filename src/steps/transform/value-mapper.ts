import { defineStep, fieldName, list, newField, text } from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { field, materialized } from '../../values/field.js';
import { compatibleFormatter } from '../../values/java-text.js';
import { widener } from '../../values/layout.js';
import { ValueError } from '../../values/value.js';

export default defineStep({
  type: 'ValueMapper',
  name: 'Value mapper',
  kind: 'map',
  summary: "Maps a field's values to other values, in the field itself or into a new field.",
  traits: ['has independent copies'],
  settings: {
    name: fieldName('field_to_use', { label: 'Fieldname to use', inject: 'FIELDNAME' }),
    targetName: newField('target_field', {
      label: 'Target field name (empty=overwrite)',
      about: 'If this is empty, the field itself is changed.',
      inject: 'TARGET_FIELDNAME',
    }),
    otherwise: text('non_match_default', { label: 'Default upon non-matching', inject: 'NON_MATCH_DEFAULT' }),
    pairs: list(
      'fields/field',
      {
        source: text('source_value', {
          label: 'Source value',
          about: 'An empty source value matches null.',
          inject: 'SOURCE',
        }),
        target: text('target_value', { label: 'Target value', inject: 'TARGET' }),
      },
      { label: 'Field values' },
    ),
  },
  flow: ({ name, targetName }) => ({ decides: [], changes: targetName ? [] : [name] }),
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

    const widen = targetName ? widener(input.size, output.size) : undefined;

    return (given) => {
      const row = widen?.(given) ?? given;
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

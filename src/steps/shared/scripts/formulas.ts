import { materializer } from '../../../languages/host/materialize.js';
import { fieldName, integer, newField, text, valueType, type RowHandler, type SettingsOf } from '../../../sdk/index.js';
import { field, materialized, type Field } from '../../../values/field.js';
import type { Layout } from '../../../values/layout.js';
import { inTurn } from '../../../values/unroll.js';
import { ValueError, type Row, type Value } from '../../../values/value.js';

/** The table of formulas that the Formula and Java expression steps have alike. */
export const formulaSettings = {
  name: newField('field_name', { label: 'New field' }),
  source: text('formula_string', { label: 'Formula', decidesSupport: true, language: 'formula' }),
  type: valueType('value_type', { label: 'Value type' }),
  length: integer('value_length', { label: 'Length' }),
  precision: integer('value_precision', { label: 'Precision' }),
  replaced: fieldName('replace_field', {
    label: 'Replace value',
    about: 'This field gets the result, in place of a new one.',
  }),
};

export type Formula = SettingsOf<typeof formulaSettings>;

export function layoutWith(formulas: Formula[], input: Layout, origin?: string): Layout {
  return formulas.reduce((layout, { name, type, length, precision, replaced }) => {
    if (!name) throw new ValueError('A formula has no field name.');
    return replaced
      ? layout.change(input.find(replaced).field.name, (old) => ({ ...materialized(old), length, precision, origin }))
      : layout.add(field(name, type, { length, precision }));
  }, input);
}

/** Works the formulas out in turn, so that each sees the results of those before it. */
export function formulaHandler(
  formulas: Formula[],
  input: Layout,
  output: Layout,
  compile: (formula: Formula, target: Field) => (row: Row) => Value,
): RowHandler {
  let added = input.size;
  const compiled = formulas.map((formula) => {
    const index = formula.replaced ? input.find(formula.replaced).index : added++;
    const evaluate = compile(formula, output.fields[index]);
    return (row: Row) => (row[index] = evaluate(row));
  });
  const { size } = output;
  const fill = inTurn([materializer(input.fields, output.fields), ...compiled]);
  return (row) => {
    while (row.length < size) row.push(null);
    fill(row);
    return row;
  };
}

import { defineStep, fieldName, list, newField, required } from '../../sdk/index.js';
import { joined, nullRow } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { allMadeFrom } from '../shared/flows.js';

export default defineStep({
  type: 'Flattener',
  name: 'Row flattener',
  kind: 'aggregate',
  summary:
    "Combines consecutive rows into one, with as many rows in each as there are target fields. Each target field gets one row's value.",
  settings: {
    source: fieldName('field_name', { label: 'The field to flatten' }),
    targets: required(
      list(
        'fields/field',
        { name: newField('name', { label: 'Target field' }) },
        { label: 'The target fields after flattening' },
      ),
    ),
  },
  flow: ({ source, targets }) => ({ drops: [source], makes: allMadeFrom(targets, source) }),
  keepsLazy: true,
  layout: ({ settings: { source, targets }, input }) =>
    input.without(source).add(...targets.map(({ name }) => ({ ...input.find(source).field, name }))),
  create({ settings: { source, targets }, input, step }) {
    const { index } = input.find(source);
    const values = nullRow(targets.length);
    let count = 0;
    let last: Row = [];

    function endSet(): void {
      if (count) step.put(joined(last.toSpliced(index, 1), values.fill(null, count)));
      count = 0;
    }

    return {
      row(row) {
        if (!targets.length) throw new Error('No target fields are given.');
        last = row;
        values[count++] = row[index];
        if (count === targets.length) endSet();
      },
      end: endSet,
    };
  },
});

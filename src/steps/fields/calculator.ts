import { defineStep } from '../../engine/define-step.js';
import { choice, fieldName, list, text, valueType } from '../../engine/settings.js';
import { addDays, wallTime } from '../../values/calendar.js';
import { field } from '../../values/field.js';
import { zoneNamed } from '../../values/zone.js';
import type { Row, Value } from '../../values/value.js';

export default defineStep({
  type: 'Calculator',
  summary: 'Adds fields that are calculated from others.',
  settings: {
    calculations: list('calculation', {
      name: text('field_name'),
      operation: choice('calc_type', ['MULTIPLY', 'ADD_DAYS', 'YEAR_OF_DATE']),
      a: fieldName('field_a'),
      b: fieldName('field_b'),
      type: valueType('value_type'),
      mask: text('conversion_mask'),
    }),
  },
  layout: ({ settings, input }) =>
    input.add(...settings.calculations.map(({ name, type, mask }) => field(name, type, { mask }))),
  stateless({ settings, output }) {
    const zone = zoneNamed();
    const functions = settings.calculations.map(({ operation, a, b }): ((row: Row) => Value) => {
      const [i, j] = [output.indexOf(a), output.indexOf(b)];
      if (operation === 'MULTIPLY') return (row) => (row[i] as number) * (row[j] as number);
      if (operation === 'ADD_DAYS') return (row) => addDays(row[i] as number, row[j] as number, zone);
      return (row) => wallTime(row[i] as number, zone).year;
    });
    return (row) => {
      for (const calculate of functions) row.push(calculate(row));
      return row;
    };
  },
});

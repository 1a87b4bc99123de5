import { defineStep } from '../../engine/define-step.js';
import { choice, fieldName, refused } from '../../engine/settings.js';
import { isNull } from '../../values/convert.js';

export default defineStep({
  type: 'FilterRows',
  summary: 'Passes on the rows that meet a condition.',
  settings: {
    field: fieldName('compare/condition/leftvalue'),
    test: choice('compare/condition/function', ['IS NOT NULL']),
    negated: refused('compare/condition/negated', 'negation'),
    nested: refused('compare/condition/conditions/condition/negated', 'several conditions', () => false),
    trueTarget: refused('send_true_to', 'target steps'),
  },
  keepsLazy: true,
  stateless({ settings, input }) {
    const read = input.find(settings.field).reader();
    return (row) => (isNull(read(row)) ? undefined : row);
  },
});

import { defineStep, targetStep } from '../../sdk/index.js';
import { Layout } from '../../values/layout.js';
import { compileCondition, conditionSetting, fieldsOfCondition, requireComplete } from '../shared/condition.js';
import { existingTargets } from '../shared/filter-targets.js';

export default defineStep({
  type: 'FilterRows',
  name: 'Filter rows',
  kind: 'map',
  summary: 'Passes on the rows that meet a condition, or sends them to one step and the other rows to another.',
  differences: ['A constant that cannot be read as its type is an error. Kettle compares with null instead.'],
  traits: ['has independent copies'],
  settings: {
    condition: conditionSetting,
    trueTarget: targetStep('send_true_to', { label: "Send 'true' data to step", inject: 'SEND_TRUE_STEP' }),
    falseTarget: targetStep('send_false_to', { label: "Send 'false' data to step", inject: 'SEND_FALSE_STEP' }),
  },
  flow: ({ condition }) => ({ decides: 'reads', reads: fieldsOfCondition(condition) }),
  keepsLazy: true,
  check: ({ settings }) => requireComplete(settings.condition),
  layout({ settings, input }) {
    // As in Kettle, a tested field loses the mark of a descending sort.
    const tested = fieldsOfCondition(settings.condition).map((name) => input.indexOf(name));
    return new Layout(
      input.fields.map((each, index) => (tested.includes(index) ? { ...each, descending: false } : each)),
    );
  },
  prepare: existingTargets,
  stateless({ settings: { condition }, plan: { trueTarget, falseTarget }, input, step }) {
    const isMet = compileCondition(condition, input);
    if (!trueTarget && !falseTarget) return (row) => (isMet(row) ? row : undefined);

    const ifTrue = trueTarget ? step.target(trueTarget) : undefined;
    const ifFalse = falseTarget ? step.target(falseTarget) : undefined;
    return (row) => (isMet(row) ? ifTrue : ifFalse)?.put(row);
  },
});

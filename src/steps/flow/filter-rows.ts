import { defineStep, targetStep } from '../../sdk/index.js';
import { Layout } from '../../values/layout.js';
import { compileCondition, conditionSetting, fieldsOfCondition, requireWhole } from '../shared/condition.js';
import { existingTargets } from '../shared/filter-targets.js';

export default defineStep({
  type: 'FilterRows',
  name: 'Filter rows',
  kind: 'map',
  summary: 'Passes on the rows that meet a condition, or parts them from the others.',
  differences: ['A constant that is not of its type is an error, where Kettle compares with null.'],
  settings: {
    condition: conditionSetting,
    trueTarget: targetStep('send_true_to', { label: "Send 'true' data to step", inject: 'SEND_TRUE_STEP' }),
    falseTarget: targetStep('send_false_to', { label: "Send 'false' data to step", inject: 'SEND_FALSE_STEP' }),
  },
  flow: ({ condition }) => ({ reads: fieldsOfCondition(condition) }),
  keepsLazy: true,
  needs: ({ condition }, later) => later?.concat(fieldsOfCondition(condition)),
  pureUpTo: 'create',
  check: ({ settings }) => requireWhole(settings.condition),
  layout({ settings, input }) {
    const tested = fieldsOfCondition(settings.condition).map((name) => input.find(name).index);
    return new Layout(
      input.fields.map((each, index) => (tested.includes(index) ? { ...each, descending: false } : each)),
    );
  },
  prepare: existingTargets,
  stateless({ settings: { condition }, plan: { trueTarget, falseTarget }, input, step }) {
    const holds = compileCondition(condition, input);
    if (!trueTarget && !falseTarget) return (row) => (holds(row) ? row : undefined);
    const [ifTrue, ifFalse] = [trueTarget, falseTarget].map((name) => (name ? step.target(name) : undefined));
    return (row) => (holds(row) ? ifTrue : ifFalse)?.put(row);
  },
});

import { checkExpression, compileExpression } from '../../languages/java/compile-expression.js';
import { textOf } from '../../languages/jdk/objects.js';
import { checkSupported } from '../../languages/shared/check-supported.js';
import {
  defineStep,
  expanded,
  targetStep,
  type PureContext,
  type RowHandler,
  type SettingsOf,
} from '../../sdk/index.js';
import { ValueError, type Row } from '../../values/value.js';
import { existingTargets, type FilterTargets } from '../shared/filter-targets.js';
import { inContext, javaDifferences } from '../shared/scripts/java-expression.js';

const settings = {
  condition: expanded('condition', { label: 'Condition (Java expression)', decidesSupport: true, language: 'java' }),
  trueTarget: targetStep('send_true_to', { label: 'Destination step for matching rows' }),
  falseTarget: targetStep('send_false_to', { label: 'Destination step for non-matching rows' }),
};

export default defineStep({
  type: 'JavaFilter',
  name: 'Java filter',
  kind: 'transform',
  traits: ['ignores batches'],
  summary: 'Passes on the rows for which a Java expression is true, or parts them from the others.',
  differences: javaDifferences,
  settings,
  flow: () => ({ reads: 'all' }),
  keepsLazy: true,
  verify(settings) {
    requireBothOrNeither(settings);
    checkSupported(() => checkExpression(settings.condition));
  },
  check: ({ settings, dependsOn }) => dependsOn(settings.condition),
  layout({ settings, input }) {
    // Compiling here lets a check of the file find an error in the condition.
    compileExpression(settings.condition, input);
    return input;
  },
  prepare: existingTargets,
  stateless: (context) =>
    compileExpression(context.settings.condition, context.input).hasEffects ? undefined : handlerOf(context),
  create: (context) => inContext(context.step, handlerOf(context)),
});

function requireBothOrNeither({ trueTarget, falseTarget }: FilterTargets): void {
  if (!trueTarget !== !falseTarget) throw new Error('It needs a step for both true and false, or for neither.');
}

function handlerOf({
  settings: { condition },
  plan,
  input,
  step,
}: PureContext<SettingsOf<typeof settings>, FilterTargets>): RowHandler {
  requireBothOrNeither(plan);
  const { trueTarget, falseTarget } = plan;
  const { evaluate } = compileExpression(condition, input);
  function holds(row: Row): boolean {
    const result = evaluate(row);
    if (typeof result === 'boolean') return result;
    throw new ValueError(`The condition gives ${textOf(result)}, which is not a Boolean.`);
  }
  if (!trueTarget) return (row) => (holds(row) ? row : undefined);
  const [ifTrue, ifFalse] = [step.target(trueTarget), step.target(falseTarget)];
  return (row) => (holds(row) ? ifTrue : ifFalse).put(row);
}

import {
  defineStep,
  expanded,
  targetStep,
  type PureContext,
  type RowHandler,
  type SettingsOf,
} from '../../sdk/index.js';
import { compileExpression, refuseLacking } from '../../languages/java/compile-expression.js';
import { textOf } from '../../languages/jdk/objects.js';
import { verifying } from '../../languages/verifying.js';
import { ValueError, type Row } from '../../values/value.js';
import { existingTargets, type FilterTargets } from '../shared/filter-targets.js';
import { inContext, javaDifferences } from '../shared/scripts/java-expression.js';

const settings = {
  condition: expanded('condition'),
  trueTarget: targetStep('send_true_to'),
  falseTarget: targetStep('send_false_to'),
};

export default defineStep({
  type: 'JavaFilter',
  summary: 'Passes on the rows for which a Java expression is true, or parts them from the others.',
  differences: javaDifferences,
  settings,
  keepsLazy: true,
  verify(settings) {
    requireBothOrNeither(settings);
    verifying(() => refuseLacking(settings.condition));
  },
  check: ({ settings, dependsOn }) => dependsOn(settings.condition),
  pureUpTo: 'create',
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

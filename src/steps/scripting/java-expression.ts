import { checkExpression, compileExpression } from '../../languages/java/compile-expression.js';
import { classOf } from '../../languages/jdk/objects.js';
import { typeNamed } from '../../languages/jdk/types.js';
import { fromJava, javaClassIds } from '../../languages/kettle/values.js';
import { checkSupported } from '../../languages/shared/check-supported.js';
import { defineStep, list, type RowHandler, type Setting } from '../../sdk/index.js';
import type { Layout } from '../../values/layout.js';
import { ValueError } from '../../values/value.js';
import { injectable } from '../shared/field-settings.js';
import { formulaHandler, formulaSettings, layoutWith, type Formula } from '../shared/scripts/formulas.js';
import { inContext, javaDifferences } from '../shared/scripts/java-expression.js';

const injectionKeys = {
  name: 'NEW_FIELDNAME',
  source: 'JAVA_EXPRESSION',
  type: 'VALUE_TYPE',
  length: 'LENGTH',
  precision: 'PRECISION',
  replaced: 'REPLACE_VALUE',
};

const javaSource: Setting<string> = { ...formulaSettings.source, label: 'Java expression', language: 'java' };

export default defineStep({
  type: 'Janino',
  name: 'User defined Java expression',
  kind: 'transform',
  traits: ['ignores batches', 'has lists replaced by injection'],
  summary: 'Computes fields with Java expressions.',
  differences: [
    ...javaDifferences,
    'An expression that does not compile fails the step, also when there is an error hop.',
  ],
  settings: {
    formulas: list('formula', injectable({ ...formulaSettings, source: javaSource }, injectionKeys), {
      label: 'Fields',
    }),
  },
  flow: ({ formulas }) => ({ reads: 'all', changes: formulas.map(({ replaced }) => replaced), decides: [] }),
  errorCode: 'UJE001',
  keepsLazy: true,
  verify({ formulas }) {
    for (const { source } of formulas) checkSupported(() => checkExpression(source));
  },
  layout({ settings: { formulas }, input, variables }) {
    const output = layoutWith(formulas, input, variables.get('Internal.Step.Name'));
    // Compiling here lets a check of the file find an error in an expression.
    for (const { source } of formulas) compileExpression(source, output);
    return output;
  },
  stateless: ({ settings: { formulas }, input, output }) =>
    formulas.some(({ source }) => compileExpression(source, output).hasEffects)
      ? undefined
      : handlerOf(formulas, input, output),
  create: ({ settings, input, output, step }) => inContext(step, handlerOf(settings.formulas, input, output)),
});

function handlerOf(formulas: Formula[], input: Layout, output: Layout): RowHandler {
  return formulaHandler(formulas, input, output, ({ name, source, type }, target) => {
    const { evaluate } = compileExpression(source, output);
    const accepted = (type === 'Integer' ? ['Long', 'Integer'] : [javaClassIds[type]]).map(typeNamed);
    const convert = fromJava(target);
    return (row) => {
      const result = evaluate(row);
      const found = classOf(result);
      if (!found || accepted.includes(found) || found.isA(accepted[0])) return convert(result);
      throw new ValueError(`The expression for "${name}" gives a ${found.name}, which is not of type ${type}.`);
    };
  });
}

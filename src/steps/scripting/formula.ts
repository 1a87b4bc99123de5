import { defineStep, list } from '../../sdk/index.js';
import { compileFormula } from '../../languages/formula/compile.js';
import { parseFormula, type Term } from '../../languages/formula/parse.js';
import { verifying } from '../../languages/verifying.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { formulaHandler, formulaSettings, layoutWith } from '../shared/scripts/formulas.js';

export default defineStep({
  type: 'Formula',
  summary: 'Computes fields with OpenFormula expressions.',
  differences: [
    'DATEDIF counts only whole months and years, also from the last day of a month.',
    'A whole power past 2^53 is exact, and a result that is too large for an Integer field is an error. Kettle changes the digits of both.',
  ],
  settings: { formulas: list('formula', formulaSettings) },
  keepsLazy: true,
  verify({ formulas }) {
    for (const { name, source, type } of formulas)
      verifying(() => compileFormula(source, Layout.empty, field(name, type)));
  },
  checkFields({ settings: { formulas }, output }) {
    for (const { source } of formulas) for (const name of neededFields(parseFormula(source))) output.find(name);
  },
  layout({ settings: { formulas }, input }) {
    // Compiling here lets a check of the file find a malformed formula.
    for (const { name, source, type } of formulas) compileFormula(source, input, field(name, type));
    return layoutWith(formulas, input);
  },
  stateless: ({ settings, input, output }) =>
    formulaHandler(settings.formulas, input, output, ({ source }, target) => compileFormula(source, output, target)),
});

/** The fields that a formula names, except where it asks whether they are there. */
function neededFields(term: Term): string[] {
  if (term.kind === 'field') return [term.name];
  return term.kind === 'constant' || /^IS(REF|ERR|ERROR|NA)$/.test(term.name) ? [] : term.terms.flatMap(neededFields);
}

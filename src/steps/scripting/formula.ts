import { compileFormula, givesText } from '../../languages/formula/compile.js';
import { parseFormula, type Term } from '../../languages/formula/parse.js';
import { checkSupported } from '../../languages/shared/check-supported.js';
import { defineStep, list, type FieldFlow, type PureContext, type RowHandler } from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { formulaHandler, formulaSettings, layoutWith, type Formula } from '../shared/scripts/formulas.js';

export default defineStep({
  type: 'Formula',
  name: 'Formula',
  kind: 'transform',
  summary: 'Computes fields with OpenFormula expressions.',
  differences: [
    'DATEDIF counts only whole months and years, also from the last day of a month.',
    'DAYS counts right also when its first date is in a later year than its second, and ATAN2 uses both its arguments. Kettle gives wrong numbers.',
    'A Timestamp, and text such as 2024/01/31, is read as a date. Kettle takes it for zero, compares it as text, or fails.',
    'TEXT with a mask leaves text as it is. Kettle drops the text, and formats the mask itself.',
    'A whole power past 2^53 is exact, and a result that is too large for an Integer field is an error. Kettle changes the digits of both.',
  ],
  traits: ['ignores batches', 'has independent copies'],
  settings: { formulas: list('formula', formulaSettings, { label: 'Fields' }) },
  flow: flowOf,
  keepsLazy: true,
  verify({ formulas }) {
    for (const { name, source, type } of formulas)
      checkSupported(() => compileFormula(source, Layout.empty, field(name, type)));
  },
  checkFields({ settings: { formulas }, output }) {
    for (const { source } of formulas)
      for (const name of fieldsIn(parseFormula(source), asksForField)) output.find(name);
  },
  layout({ settings: { formulas }, input, variables }) {
    // Compiling here lets a check of the file find a malformed formula.
    for (const { name, source, type } of formulas) compileFormula(source, input, field(name, type));
    return layoutWith(formulas, input, variables.get('Internal.Step.Name'));
  },
  stateless: (context) => (goesByFirstRow(context) ? undefined : handlerOf(context)),
  create: (context) => ({ row: handlerOf(context) }),
});

type Context = PureContext<{ formulas: Formula[] }, unknown>;

const handlerOf = ({ settings, input, output }: Context): RowHandler =>
  formulaHandler(settings.formulas, input, output, ({ source }, target) => compileFormula(source, output, target));

/** Whether a String field may get a number or a date, whose text depends on the first row's result. */
const goesByFirstRow = ({ settings, input, output }: Context): boolean =>
  settings.formulas.some(
    ({ type, replaced, source }) =>
      (replaced ? input.find(replaced).field.type : type) === 'String' && !givesText(parseFormula(source), output),
  );

/** Whether a function asks if a field is there, and so does not need it. */
const asksForField = (name: string): boolean => /^IS(REF|ERR|ERROR|NA)$/.test(name);

/** The fields that a formula names, except within the functions that `isSkipped`. */
function fieldsIn(term: Term, isSkipped?: (name: string) => boolean): string[] {
  if (term.kind === 'field') return [term.name];
  if (term.kind === 'constant' || isSkipped?.(term.name)) return [];
  return term.terms.flatMap((each) => fieldsIn(each, isSkipped));
}

function flowOf({ formulas }: { formulas: Formula[] }): FieldFlow {
  // A formula that cannot be parsed fails the step, so it reads nothing.
  const makes = formulas.map(({ name, replaced, source }) => ({
    name: replaced || name,
    from: attempt(() => fieldsIn(parseFormula(source))) ?? [],
  }));
  return { reads: makes.flatMap(({ from }) => from), makes, decides: [] };
}

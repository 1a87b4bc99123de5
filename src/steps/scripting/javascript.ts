import { directCaller } from '../../languages/host/services.js';
import { StepContext } from '../../languages/host/step-context.js';
import {
  ERROR_CODE,
  isStateless,
  mayBlock,
  readsWholeRows,
  RowScript,
  type RowScriptPlan,
} from '../../languages/javascript/row-script.js';
import { checkScript } from '../../languages/javascript/script.js';
import { defineStep, flag, integer, list, required, text, valueType, type SettingsOf } from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import { field, retyped } from '../../values/field.js';
import type { Layout } from '../../values/layout.js';
import { ValueError } from '../../values/value.js';
import { effectsOfCode, invalidBytesInCode } from '../shared/scripts/run-services.js';
import { haltSignal, stepData, stepServices } from '../shared/scripts/step-services.js';
import { leading } from '../shared/with-labels.js';

/** The values of `jsScript_type`. */
const MAIN = 0;
const START = 1;
const END = 2;

const settings = {
  isCompatible: flag('compatible', {
    label: 'Compatibility mode',
    default: true,
    inject: 'COMPATIBILITY_MODE',
    about: 'Fields are Value objects, as in Kettle 2.',
  }),
  optimization: text('optimizationLevel', {
    label: 'Optimization level',
    inject: 'OPTIMIZATION_LEVEL',
    about: 'It has no effect.',
  }),
  onlyScript: text('script', {
    label: 'Java script',
    about: 'Files from before a step could have several scripts hold theirs here.',
    language: 'javascript',
    isLegacy: true,
  }),
  scripts: list(
    'jsScripts/jsScript',
    {
      role: integer('jsScript_type', {
        label: 'Script type',
        default: MAIN,
        about: '0 runs for each row, 1 at the start, 2 at the end, and -1 only when it is loaded.',
        suggestions: ['0', '1', '2', '-1'],
        choiceLabels: { 0: 'Transform', 1: 'Start', 2: 'End', '-1': 'Library' },
      }),
      name: text('jsScript_name', { label: 'Script name', inject: 'SCRIPT_NAME' }),
      source: text('jsScript_script', {
        label: 'Java script',
        inject: 'SCRIPT',
        decidesSupport: true,
        language: 'javascript',
      }),
    },
    { label: 'Transform Scripts' },
  ),
  fields: list(
    'fields/field',
    {
      variable: text('name', { label: 'Fieldname', inject: 'FIELD_NAME', names: 'new field' }),
      rename: text('rename', { label: 'Rename to', inject: 'FIELD_RENAME_TO', names: 'new field' }),
      type: required(valueType('type', { label: 'Type', inject: 'FIELD_TYPE' })),
      length: integer('length', { label: 'Length', inject: 'FIELD_LENGTH' }),
      precision: integer('precision', { label: 'Precision', inject: 'FIELD_PRECISION' }),
      replaces: flag('replace', { label: "Replace value 'Fieldname' or 'Rename to'", inject: 'FIELD_REPLACE' }),
    },
    { label: 'Fields', getFields: { from: 'script', name: 'name', type: 'type' } },
  ),
};

type Settings = SettingsOf<typeof settings>;

export default defineStep({
  type: 'ScriptValueMod',
  name: 'Modified JavaScript value',
  kind: 'transform',
  summary: 'Runs JavaScript on each row.',
  differences: [
    'Date fields compare and subtract as instants, and a field matches the same text in a Java collection.',
    'In compatibility mode, a row may have a Timestamp field. Kettle fails on it.',
    'A result whose variable the script never defined is an error, not the text of an internal object.',
    'Arithmetic on an Integer or BigNumber past 2^53 fails the row, and so does an Integer result that was worked out past it. A value that is only passed on, compared or joined to text keeps every digit.',
    "`new Date(date)` is the same instant, where Kettle drops the milliseconds and misreads most zones. A script's own dates go by the zone's offset at that time, not by today's.",
    'An invalid date as a Date result is an error, not 1970.',
    '`decode` matches a field by its value, and `protectXMLCDATA` keeps `]]>` from ending the section.',
    'A wrong number of arguments, a locale that is not two letters, and a fault in a loaded tab are always errors.',
    '`print`, `println` and `System.out` write to the log.',
    '`appendToFile` writes in the default encoding, and does not cut characters to one byte.',
    invalidBytesInCode,
  ],
  settings: leading(settings, ['scripts', 'fields']),
  effects: ({ onlyScript, scripts }) => effectsOfCode([onlyScript, ...scripts.map(({ source }) => source)]),
  flow: ({ fields }) => ({
    reads: 'all',
    changes: fields.filter(({ replaces }) => replaces).flatMap(({ variable, rename }) => [variable, rename]),
  }),
  errorCode: ERROR_CODE,
  keepsLazy: true,
  verify(settings) {
    const { main, start, end, tabs } = scriptsOf(settings);
    const active = [main, start, end];
    const loaded = tabs.filter(([name]) =>
      active.some((source) => source.includes('LoadScriptFromTab') && source.includes(name)),
    );
    for (const source of [...active, ...loaded.map(([, source]) => source)]) checkScript(source);
  },
  async check(context) {
    const { main, start, end, tabs } = scriptsOf(context.settings);
    (await import('../shared/scripts/check-code.js')).checkScripts([main, start, end], new Map(tabs), context);
  },
  checkFields({ settings, input }) {
    const code = [settings.onlyScript, ...settings.scripts.map(({ source }) => source)].join('\n');
    if (/LoadScriptFile|\beval\b|\bthis\b/.test(code)) return;
    for (const { variable } of settings.fields) if (!code.includes(variable)) input.find(variable);
  },
  layout: ({ settings, input, variables }) => placeResults(settings, input, variables.get('Internal.Step.Name')).output,
  stateless({ settings, input, output, step }) {
    const plan = planOf(settings, input);
    if (!isStateless(plan, input.fields)) return undefined;
    const data = {
      name: step.name,
      variables: step.variables.entries(),
      levels: [],
      copy: 0,
      copies: 1,
      hasErrorHop: step.hasErrorHop,
    };
    const script = new RowScript(
      plan,
      new StepContext({ ...data, input: input.fields, output: output.fields }, directCaller({})),
    );
    return (row) => script.handle(row);
  },
  async create({ settings, input, output, step }) {
    const plan = planOf(settings, input);
    const data = stepData(step, input, output);
    const services = stepServices(step);
    if (mayBlock(plan)) {
      const { runOnThread } = await import('../../languages/thread/run-on-thread.js');
      return { run: () => runOnThread('rowScript', { plan, step: data }, services, haltSignal(step)) };
    }
    const context = new StepContext(data, directCaller(services));
    const script = new RowScript(plan, context);
    step.onClose(() => context.close());
    return {
      async batch(rows) {
        for (step.rowIndex = 0; step.rowIndex < rows.length; step.rowIndex++) {
          context.counts.read++;
          script.take(rows[step.rowIndex]);
          if (step.isFull) await step.deliver();
        }
        step.rowIndex = -1;
      },
      end: () => script.end(),
    };
  },
});

function scriptsOf({ onlyScript, scripts }: Settings): Pick<RowScriptPlan, 'main' | 'start' | 'end' | 'tabs'> {
  if (onlyScript) return { main: onlyScript, start: '', end: '', tabs: [] };
  const [main, start, end] = [MAIN, START, END].map(
    (wanted) => scripts.findLast(({ role }) => role === wanted)?.source ?? '',
  );
  return { main, start, end, tabs: scripts.map(({ name, source }) => [name, source]) };
}

function placeResults(
  settings: Settings,
  input: Layout,
  origin?: string,
): { output: Layout; results: RowScriptPlan['results'] } {
  // A script that does not parse still has its fields, for the steps after it in the editor.
  const needsValues = attempt(() => readsWholeRows({ ...settings, ...scriptsOf(settings) })) ?? true;
  let output = needsValues ? input.materialized() : input;
  const results = settings.fields.map(({ variable, rename, type, length, precision, replaces }) => {
    if (!variable) throw new ValueError('A result has no name.');
    const replaced = input.has(variable) || !rename ? variable : rename;
    output = replaces
      ? output.change(input.find(replaced).field.name, (old) => ({ ...retyped(old, type), length, precision, origin }))
      : output.add(field(rename || variable, type, { length, precision }));
    return { variable, index: replaces ? input.indexOf(replaced) : output.size - 1 };
  });
  return { output, results };
}

const planOf = (settings: Settings, input: Layout): RowScriptPlan => ({
  ...scriptsOf(settings),
  isCompatible: settings.isCompatible,
  results: placeResults(settings, input).results,
});

import { mayBlock } from '../../languages/java/blocking.js';
import { fieldsReadBy } from '../../languages/java/fields-read.js';
import { compileClasses, type Sources } from '../../languages/java/transform-class.js';
import { runOnThread } from '../../languages/thread/run-on-thread.js';
import {
  choice,
  defineStep,
  flag,
  infoStep,
  integer,
  list,
  newField,
  required,
  targetStep,
  text,
  usedIf,
  valueType,
  type LayoutContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { attempt } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { javaDifferences } from '../shared/scripts/java-expression.js';
import { runClassHere } from '../shared/scripts/run-class.js';
import { effectsOfCode, invalidBytesInCode } from '../shared/scripts/run-services.js';
import { announce, haltSignal, stepData, stepServices } from '../shared/scripts/step-services.js';

/** A target step matters only if the code asks for its tag, or for one that the code works out. */
function asksForTarget({ classes, tag }: { classes: { source: string }[]; tag: string }): boolean {
  const calls = classes.flatMap(({ source }) => [...source.matchAll(/findTargetRowSet\s*\((?:\s*"([^"]*)"\s*\))?/g)]);
  return calls.some(([, asked = tag]) => asked === tag);
}

const settings = {
  classes: list(
    'definitions/definition',
    {
      kind: choice('class_type', ['TRANSFORM_CLASS', 'NORMAL_CLASS'], {
        label: 'Class type',
        choiceLabels: { TRANSFORM_CLASS: 'Processor', NORMAL_CLASS: 'Other class' },
      }),
      name: text('class_name', { label: 'Class name', default: 'Processor', inject: 'CLASS_NAME' }),
      source: text('class_source', {
        label: 'Class code',
        inject: 'CLASS_SOURCE',
        decidesSupport: true,
        language: 'java',
      }),
    },
    { label: 'Classes' },
  ),
  fields: list(
    'fields/field',
    {
      name: newField('field_name', { label: 'Fieldname', inject: 'FIELD_NAME' }),
      type: valueType('field_type', { label: 'Type', inject: 'FIELD_TYPE' }),
      length: integer('field_length', { label: 'Length', inject: 'FIELD_LENGTH' }),
      precision: integer('field_precision', { label: 'Precision', inject: 'FIELD_PRECISION' }),
    },
    { label: 'Fields' },
  ),
  clearsFields: flag('clear_result_fields', {
    label: 'Clear the result fields',
    default: true,
    inject: 'CLEAR_RESULT_FIELDS',
    about: "Leaves the input's fields out.",
  }),
  infoSteps: list(
    'info_steps/info_step',
    {
      tag: text('step_tag', { label: 'Tag', inject: 'INFO_TAG' }),
      name: infoStep('step_name', { label: 'Step', inject: 'INFO_STEP_NAME' }),
    },
    { label: 'Info steps' },
  ),
  targetSteps: list(
    'target_steps/target_step',
    {
      tag: text('step_tag', { label: 'Tag', inject: 'TARGET_TAG' }),
      name: usedIf(asksForTarget, required(targetStep('step_name', { label: 'Step', inject: 'TARGET_STEP_NAME' }))),
    },
    { label: 'Target steps' },
  ),
  parameters: list(
    'usage_parameters/usage_parameter',
    {
      tag: text('parameter_tag', { label: 'Tag', inject: 'TAG' }),
      value: text('parameter_value', { label: 'Value', inject: 'VALUE' }),
    },
    { label: 'Parameters' },
  ),
};

type Settings = SettingsOf<typeof settings>;

export default defineStep({
  type: 'UserDefinedJavaClass',
  name: 'User defined Java class',
  kind: 'transform',
  summary: 'Runs a Java class that reads and writes rows.',
  differences: [...javaDifferences, invalidBytesInCode, 'A value of another class than its field has is converted.'],
  settings,
  flow(settings) {
    // Without the input's fields, a row that is put out as it came gives them other names.
    const reads = settings.clearsFields ? undefined : attempt(() => fieldsReadBy(sourcesOf(settings)));
    return { reads: reads ?? 'all' };
  },
  effects: ({ classes }) => effectsOfCode(classes.map(({ source }) => source)),
  verify(settings) {
    compileClasses(sourcesOf(settings));
  },
  async check(context) {
    const sources = context.settings.classes.map(({ source }) => source);
    (await import('../shared/scripts/check-code.js')).checkConnections(sources, context);
  },
  rejectsOutput,
  layout: knownLayout,
  targetLayout: knownLayout,
  expectedLayout: declaredLayout,
  create(context) {
    const { settings, input, info, step } = context;
    const output = declaredLayout(context);
    step.announceRejected(rejectsOutput(settings) ? output : input);
    const infoSteps = settings.infoSteps
      .filter(({ name }) => name)
      .map((each) => ({ ...each, fields: info(each.name).fields }));
    const task = {
      sources: sourcesOf(settings),
      settings: { ...settings, infoSteps, rejectsOutput: rejectsOutput(settings) },
      step: stepData(step, input, output),
    };
    return {
      async run() {
        if (mayBlock(task.sources)) await runOnThread('javaClass', task, stepServices(step), haltSignal(step));
        else await runClassHere(task, step);
        announce(step, output);
      },
    };
  },
});

function rejectsOutput({ classes }: Settings): boolean {
  return classes.some(({ source }) => /putError\s*\(\s*data\s*\.\s*outputRowMeta/.test(source));
}

function sourcesOf({ classes }: Settings): Sources {
  const main = classes.findLast(({ kind }) => kind === 'TRANSFORM_CLASS');
  if (!main) throw new Error('None of its classes is the transformation class.');
  return {
    name: main.name,
    main: main.source,
    others: classes.filter(({ kind }) => kind === 'NORMAL_CLASS').map(({ name, source }) => [name, source]),
  };
}

function declaredLayout({ settings, input }: LayoutContext<Settings>): Layout {
  return (settings.clearsFields ? Layout.empty : input).add(
    ...settings.fields.map(({ name, type, ...size }) => field(name, type, size)),
  );
}

/** A class may put out rows of any layout. The declared one is sure only if the class uses no other, and leaves it as it is. */
function knownLayout(context: LayoutContext<Settings>): Layout | undefined {
  const usesOwn = /putRow(To)?\s*\((?!\s*data\s*\.\s*outputRowMeta\s*,)|add(Value|Row)Meta/;
  return context.settings.classes.some(({ source }) => usesOwn.test(source)) ? undefined : declaredLayout(context);
}

import {
  choice,
  defineStep,
  flag,
  infoStep,
  integer,
  list,
  targetStep,
  text,
  valueType,
  type LayoutContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { mayBlock } from '../../languages/java/blocking.js';
import { compileClasses, type Sources } from '../../languages/java/transform-class.js';
import { runOnThread } from '../../languages/thread/run-on-thread.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { javaDifferences } from '../shared/scripts/java-expression.js';
import { runClassHere } from '../shared/scripts/run-class.js';
import { reachOfCode } from '../shared/scripts/run-services.js';
import { announce, haltSignal, stepData, stepServices } from '../shared/scripts/step-services.js';

const settings = {
  classes: list('definitions/definition', {
    kind: choice('class_type', ['TRANSFORM_CLASS', 'NORMAL_CLASS']),
    name: text('class_name', { default: 'Processor', inject: 'CLASS_NAME' }),
    source: text('class_source', { inject: 'CLASS_SOURCE' }),
  }),
  fields: list('fields/field', {
    name: text('field_name', { inject: 'FIELD_NAME' }),
    type: valueType('field_type', { inject: 'FIELD_TYPE' }),
    length: integer('field_length', { inject: 'FIELD_LENGTH' }),
    precision: integer('field_precision', { inject: 'FIELD_PRECISION' }),
  }),
  clearsFields: flag('clear_result_fields', {
    default: true,
    inject: 'CLEAR_RESULT_FIELDS',
    about: "Leaves the input's fields out.",
  }),
  infoSteps: list('info_steps/info_step', {
    tag: text('step_tag', { inject: 'INFO_TAG' }),
    name: infoStep('step_name', { inject: 'INFO_STEP_NAME' }),
  }),
  targetSteps: list('target_steps/target_step', {
    tag: text('step_tag', { inject: 'TARGET_TAG' }),
    name: targetStep('step_name', { inject: 'TARGET_STEP_NAME' }),
  }),
  parameters: list('usage_parameters/usage_parameter', {
    tag: text('parameter_tag', { inject: 'TAG' }),
    value: text('parameter_value', { inject: 'VALUE' }),
  }),
};

type Settings = SettingsOf<typeof settings>;

export default defineStep({
  type: 'UserDefinedJavaClass',
  summary: 'Runs a Java class that reads and writes rows.',
  differences: [...javaDifferences, 'A value of another class than its field has is converted.'],
  settings,
  reaches: ({ classes }) => reachOfCode(classes.map(({ source }) => source)),
  verify: (settings) => void compileClasses(sourcesOf(settings)),
  async check(context) {
    const sources = context.settings.classes.map(({ source }) => source);
    (await import('../shared/scripts/check-code.js')).checkConnections(sources, context);
  },
  rejectsOutput,
  layout: knownLayout,
  targetLayout: knownLayout,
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

import { basename } from 'node:path';
import {
  stepNamed,
  transformationOf,
  type StepNode,
  type TransformationDefinition,
} from '../../document/transformation.js';
import { copyOf, removeAll, setText } from '../../document/xml-edit.js';
import { saveDocument } from '../../document/xml-save.js';
import { find } from '../../document/xml.js';
import { javaEncodings } from '../../io/text/xml-file.js';
import {
  asOutput,
  defineStep,
  flag,
  inheritVariables,
  integer,
  list,
  fetchReference,
  loadReference,
  path,
  runsFile,
  text,
  valueType,
  type InputStream,
  type SettingsOf,
  type Step,
  type StepDescription,
} from '../../sdk/index.js';
import { attempt, UnsupportedError } from '../../values/errors.js';
import { field } from '../../values/field.js';
import type { Layout } from '../../values/layout.js';
import { sameName } from '../../values/names.js';
import type { Row } from '../../values/value.js';
import {
  findSlot,
  injectColumn,
  injectConstant,
  mayBeRefused,
  settingText,
  type Slot,
} from '../shared/nested/injection.js';
import {
  connectChild,
  runAsPart,
  stepIn,
  tapInto,
  transformationSetting,
} from '../shared/nested/sub-transformation.js';
import { layoutOfPassed } from '../shared/result-rows.js';

const mappingSettings = {
  target: text('target_step_name', { label: 'Target injection step', inject: 'MAPPING_TARGET_STEP' }),
  key: text('target_attribute_key', { label: 'Target injection key', inject: 'MAPPING_TARGET_FIELD' }),
  source: text('source_step', { label: 'Source step', inject: 'MAPPING_SOURCE_STEP', names: 'step' }),
  field: text('source_field', {
    label: 'Source field',
    about: 'Without a source step, this is the value itself.',
    inject: 'MAPPING_SOURCE_FIELD',
    names: 'field',
    of: 'source_step',
  }),
};

interface Injection extends SettingsOf<typeof mappingSettings> {
  node: StepNode;
  type: StepDescription;
  slot: Slot;
}

/** The keys that older files use. */
const renamedKeys: Record<string, string | undefined> = {
  SCHENAMENAMEFIELD: 'SCHEMANAMEFIELD',
  DATABASE_FIELDNAME: 'DATABASE_FIELD_NAME',
  STREAM_FIELDNAME: 'DATABASE_STREAM_NAME',
};

async function injectionsInto(
  template: TransformationDefinition,
  mappings: SettingsOf<typeof mappingSettings>[],
  describeStep: (type: string) => Promise<StepDescription>,
  onAbsent?: (message: string) => void,
): Promise<Injection[]> {
  const injections: Injection[] = [];
  for (const mapping of mappings) {
    const { target, key } = mapping;
    const node = stepNamed(template, target);
    if (!node) {
      onAbsent?.(`The template has no step "${target}", so ${key} is not injected.`);
      continue;
    }
    const type = await describeStep(node.type);
    const slot = findSlot(type.settings, key) ?? findSlot(type.settings, renamedKeys[key] ?? key);
    if (!slot) throw new UnsupportedError(`Injecting ${key} into the ${node.type} step "${target}"`);
    injections.push({ ...mapping, node, type, slot });
  }
  return injections;
}

async function streamFrom(step: Step, name: string): Promise<InputStream> {
  const stream = step.stream(name);
  await stream.learnLayout();
  return stream;
}

/** Reads every previous step but the one that is streamed, and edits the template's XML with what they send. */
async function inject(step: Step, injections: Injection[], streamed: string): Promise<void> {
  const tables = new Map<string, { layout: Layout; rows: Row[] }>();
  for (const name of step.previousSteps) {
    if (sameName(name, streamed)) continue;
    const stream = await streamFrom(step, name);
    const rows: Row[] = [];
    for await (const batch of stream) rows.push(...batch);
    tables.set(name.toLowerCase(), { layout: stream.layout, rows });
  }

  const columns = injections.flatMap(({ source, field: name, key, node, type, slot }) => {
    const table = tables.get(source.toLowerCase());
    if (!source || table?.rows.length === 0) return [];
    if (!table?.layout.has(name)) {
      step.log.error(`No field "${name}" comes from the step "${source}", so ${key} is not injected.`);
      return [];
    }
    const column = table.layout.find(name);
    return {
      node,
      type,
      slot,
      texts: table.rows.map((row) => settingText(slot.setting, column.field, row[column.index])),
    };
  });

  for (const { node, type, slot } of columns)
    if (slot.list && type.traits.includes('has lists replaced by injection')) removeAll(node.xml, slot.list);
  // A setting that writes its own elements may need the others in place.
  columns.sort((a, b) => Number('injectAs' in a.slot.setting) - Number('injectAs' in b.slot.setting));
  for (const { node, slot, texts } of columns) injectColumn(node.xml, slot, texts);
  for (const { source, field: value, node, slot } of injections)
    if (!source) injectConstant(node.xml, slot, settingText(slot.setting, field('', 'String'), value));
}

/** Writes the filled-in template, under the name of its new file. */
async function save(template: TransformationDefinition, name: string, { files }: Step): Promise<void> {
  const file = files.resolve(name);
  const xml = copyOf(template.xml);
  const title = find(xml, 'info/name');
  if (title) setText(title, basename(file).replaceAll('.ktr', ''));
  await files.write(file, saveDocument(xml, javaEncodings), { createFolder: true });
}

export default defineStep({
  type: 'MetaInject',
  name: 'ETL metadata injection',
  kind: 'transform',
  summary: "Fills in the settings of a template transformation's steps from rows, and runs it.",
  differences: ['An injection key that the target step does not have is refused; Kettle logs it and goes on.'],
  settings: {
    template: { ...transformationSetting, label: 'Transformation', inject: 'FILE_NAME' },
    mappings: list('mappings/mapping', mappingSettings, { label: 'Inject Metadata' }),
    readFrom: text('source_step', {
      label: 'Step to read from',
      about: 'This step puts out the rows of that step of the template.',
      inject: 'SOURCE_STEP_NAME',
    }),
    fields: list(
      'source_output_fields/source_output_field',
      {
        name: text('source_output_field_name', {
          label: 'Field name',
          inject: 'SOURCE_OUTPUT_NAME',
          names: 'new field',
        }),
        type: valueType('source_output_field_type', { label: 'Type', inject: 'SOURCE_OUTPUT_TYPE' }),
        length: integer('source_output_field_length', { label: 'Length', inject: 'SOURCE_OUTPUT_LENGTH' }),
        precision: integer('source_output_field_precision', { label: 'Precision', inject: 'SOURCE_OUTPUT_PRECISION' }),
      },
      { label: 'Fields of the step to read from' },
    ),
    targetFile: asOutput(
      path('target_file', {
        label: 'Optional target file',
        about: 'The filled-in template is saved under this name.',
        inject: 'TARGET_FILE',
      }),
    ),
    skipsRun: flag('no_execution', {
      label: 'Run resulting transformation',
      about: 'The tag says the opposite of the box: with Y, the template is filled in but not run.',
      inject: 'NO_EXECUTION',
    }),
    streamSource: text('stream_source_step', {
      label: 'Streaming source step',
      inject: 'STREAMING_SOURCE_STEP',
      names: 'step',
    }),
    streamTarget: text('stream_target_step', { label: 'Streaming target step', inject: 'STREAMING_TARGET_STEP' }),
  },
  // A preview runs it and leaves out the saving, so the saved file is not listed as a write.
  effects: ({ template }) => [runsFile(template)],
  async check(context) {
    const { settings, describeStep, cannotVerify, fillsIn } = context;
    const template = attempt(() => loadReference(settings.template, 'transformation', context));
    if (!template) return;
    if (!settings.skipsRun && settings.readFrom) stepIn(template, settings.readFrom);
    if (!settings.skipsRun && settings.streamSource && settings.streamTarget) stepIn(template, settings.streamTarget);
    fillsIn(...settings.mappings.map(({ target }) => stepNamed(template, target)?.name ?? target));
    for (const { key, target, slot } of await injectionsInto(template, settings.mappings, describeStep))
      if (!settings.skipsRun && mayBeRefused(slot.setting)) cannotVerify(`What is injected as ${key} into "${target}"`);
  },
  async start({ settings, step }) {
    const { xml, file } = await fetchReference(settings.template, 'transformation', step.run);
    const template = transformationOf(copyOf(xml), file);
    const injections = await injectionsInto(
      template,
      settings.mappings,
      (type) => step.run.describeStep(type),
      (message) => step.log.error(message),
    );
    return { template, injections };
  },
  layout: () => undefined,
  expectedLayout: ({ settings }) => layoutOfPassed(settings.fields),
  create: ({ settings, started: { template, injections }, step }) => ({
    async run() {
      const streamed = settings.streamTarget && settings.streamSource;
      await inject(step, injections, streamed);
      if (settings.targetFile && !step.run.isDry) await save(template, settings.targetFile, step);
      if (!settings.skipsRun) {
        const batches = streamed ? await streamFrom(step, streamed) : undefined;
        const child = connectChild(step, template, {
          feeds: batches ? [{ into: stepIn(template, settings.streamTarget), layout: batches.layout, batches }] : [],
          taps: settings.readFrom ? [tapInto(step, stepIn(template, settings.readFrom))] : [],
          ...inheritVariables(template, step.variables, [], true),
        });
        await runAsPart(step, child);
        // Kettle shows the template's counts in place of the step's own.
        Object.assign(step.counters, child.result.counters);
      }
      step.announce(layoutOfPassed(settings.fields));
    },
  }),
});

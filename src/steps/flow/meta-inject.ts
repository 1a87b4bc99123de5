import { basename } from 'node:path';
import {
  asOutput,
  defineStep,
  flag,
  inheritVariables,
  integer,
  list,
  loadReference,
  path,
  text,
  valueType,
  type InputStream,
  type SettingsOf,
  type Step,
  type StepCatalog,
} from '../../sdk/index.js';
import { writeWhole } from '../../io/output-file.js';
import { resolvePath } from '../../io/paths.js';
import { attempt, UnsupportedError } from '../../values/errors.js';
import {
  stepNamed,
  transformationOf,
  type StepNode,
  type TransformationDefinition,
} from '../../document/transformation.js';
import { copyOf, removeAll, setText } from '../../document/xml-edit.js';
import { saveDocument } from '../../document/xml-save.js';
import { javaEncodings } from '../../io/xml-file.js';
import { find } from '../../document/xml.js';
import { field } from '../../values/field.js';
import type { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { layoutOfPassed } from '../shared/result-rows.js';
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

const mappingSettings = {
  target: text('target_step_name', { inject: 'MAPPING_TARGET_STEP' }),
  key: text('target_attribute_key', { inject: 'MAPPING_TARGET_FIELD' }),
  source: text('source_step', { inject: 'MAPPING_SOURCE_STEP' }),
  field: text('source_field', { about: 'Without a source step, the value itself.', inject: 'MAPPING_SOURCE_FIELD' }),
};

interface Injection extends SettingsOf<typeof mappingSettings> {
  node: StepNode;
  slot: Slot;
}

/** The keys that older files use. */
const renamedKeys: Record<string, string | undefined> = {
  SCHENAMENAMEFIELD: 'SCHEMANAMEFIELD',
  DATABASE_FIELDNAME: 'DATABASE_FIELD_NAME',
  STREAM_FIELDNAME: 'DATABASE_STREAM_NAME',
};

/** The steps in which injected rows replace a list. In the others they are laid over the template's items. */
const replacingTypes =
  'CsvInput FixedInput ParallelGzipCsvInput OldTextFileInput Janino GroupBy DataGrid Denormaliser PGBulkLoader JsonOutput getXMLData ConcatFields'.split(
    ' ',
  );

async function injectionsInto(
  template: TransformationDefinition,
  mappings: SettingsOf<typeof mappingSettings>[],
  catalog: StepCatalog,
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
    const { settings } = await catalog.load(node.type);
    const slot = findSlot(settings, key) ?? findSlot(settings, renamedKeys[key] ?? key);
    if (!slot) throw new UnsupportedError(`Injecting ${key} into the ${node.type} step "${target}"`);
    injections.push({ ...mapping, node, slot });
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
  for (const name of new Set(step.inputHops.map((hop) => hop.from.name))) {
    if (name.toLowerCase() === streamed.toLowerCase()) continue;
    const stream = await streamFrom(step, name);
    const rows: Row[] = [];
    for await (const batch of stream) rows.push(...batch);
    tables.set(name.toLowerCase(), { layout: stream.layout, rows });
  }
  const columns = injections.flatMap(({ source, field: name, key, node, slot }) => {
    const table = tables.get(source.toLowerCase());
    if (!source || table?.rows.length === 0) return [];
    if (!table?.layout.has(name)) {
      step.log.error(`No field "${name}" comes from the step "${source}", so ${key} is not injected.`);
      return [];
    }
    const column = table.layout.find(name);
    return { node, slot, texts: table.rows.map((row) => settingText(slot.setting, column.field, row[column.index])) };
  });
  for (const { node, slot } of columns)
    if (slot.list && replacingTypes.includes(node.type)) removeAll(node.xml, slot.list);
  // A setting that writes its own elements may need the others in place.
  columns.sort((a, b) => Number('injectAs' in a.slot.setting) - Number('injectAs' in b.slot.setting));
  for (const { node, slot, texts } of columns) injectColumn(node.xml, slot, texts);
  for (const { source, field: value, node, slot } of injections)
    if (!source) injectConstant(node.xml, slot, settingText(slot.setting, field('', 'String'), value));
}

/** Writes the filled-in template, under the name of its new file. */
function save(template: TransformationDefinition, file: string): void {
  const xml = copyOf(template.xml);
  const name = find(xml, 'info/name');
  if (name) setText(name, basename(file).replaceAll('.ktr', ''));
  writeWhole(file, saveDocument(xml, javaEncodings), { createFolder: true });
}

export default defineStep({
  type: 'MetaInject',
  summary: "Fills in the settings of a template transformation's steps from rows, and runs it.",
  differences: ['An injection key that the target step does not have is refused; Kettle logs it and goes on.'],
  settings: {
    template: { ...transformationSetting, inject: 'FILE_NAME' },
    mappings: list('mappings/mapping', mappingSettings),
    readFrom: text('source_step', {
      about: "The template's step whose rows this step puts out.",
      inject: 'SOURCE_STEP_NAME',
    }),
    fields: list('source_output_fields/source_output_field', {
      name: text('source_output_field_name', { inject: 'SOURCE_OUTPUT_NAME' }),
      type: valueType('source_output_field_type', { inject: 'SOURCE_OUTPUT_TYPE' }),
      length: integer('source_output_field_length', { inject: 'SOURCE_OUTPUT_LENGTH' }),
      precision: integer('source_output_field_precision', { inject: 'SOURCE_OUTPUT_PRECISION' }),
    }),
    targetFile: asOutput(
      path('target_file', { about: 'Where to save the filled-in template.', inject: 'TARGET_FILE' }),
    ),
    skipsRun: flag('no_execution', { inject: 'NO_EXECUTION' }),
    streamSource: text('stream_source_step', { inject: 'STREAMING_SOURCE_STEP' }),
    streamTarget: text('stream_target_step', { inject: 'STREAMING_TARGET_STEP' }),
  },
  async check(context) {
    const { settings, runtime, cannotVerify, fillsIn } = context;
    const template = attempt(() => loadReference(settings.template, 'transformation', context));
    if (!template) return;
    if (!settings.skipsRun && settings.readFrom) stepIn(template, settings.readFrom);
    if (!settings.skipsRun && settings.streamSource && settings.streamTarget) stepIn(template, settings.streamTarget);
    fillsIn(...settings.mappings.map(({ target }) => stepNamed(template, target)?.name ?? target));
    for (const { key, target, node, slot } of await injectionsInto(template, settings.mappings, runtime.steps))
      if (!settings.skipsRun && mayBeRefused(slot, await runtime.steps.load(node.type)))
        cannotVerify(`What is injected as ${key} into "${target}"`);
  },
  async start({ settings, step }) {
    const { xml, file } = loadReference(settings.template, 'transformation', step.run);
    const template = transformationOf(copyOf(xml), file);
    const injections = await injectionsInto(template, settings.mappings, step.run.runtime.steps, (message) =>
      step.log.error(message),
    );
    return { template, injections };
  },
  layout: () => undefined,
  create: ({ settings, started: { template, injections }, step }) => ({
    async run() {
      const streamed = settings.streamTarget && settings.streamSource;
      await inject(step, injections, streamed);
      if (settings.targetFile && !step.run.runtime.isDry) save(template, resolvePath(settings.targetFile));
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

import { basename } from 'node:path';
import { choice, defineStep, flag, group, integer, list, text, type SettingsOf } from '../../sdk/index.js';
import { attribute, hexReference, xmlEncoder, xmlName } from '../../formats/xml/markup.js';
import { xmlRowWriter } from '../../formats/xml/row-writer.js';
import { zipSink } from '../../io/streams/converting-sinks.js';
import type { Sink } from '../../io/streams/sink.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Layout } from '../../values/layout.js';
import { writtenField } from '../shared/documents/written-fields.js';
import { injectable } from '../shared/field-settings.js';
import { readsListedOrAll } from '../shared/flows.js';
import { formatTags } from '../shared/get-fields.js';
import { heldUntilEnd } from '../shared/held-drafts.js';
import { outputName, outputNameSettings, writesOutput } from '../shared/output-name.js';
import { openServlet, servletSetting, unlessToServlet } from '../shared/servlet.js';
import { leading, without } from '../shared/with-labels.js';

const settings = {
  encoding: text('encoding', { label: 'Encoding', default: 'UTF-8', inject: 'ENCODING', holds: 'encoding' }),
  namespace: text('name_space', { label: 'Namespace', inject: 'NAMESPACE' }),
  rootName: text('xml_main_element', { label: 'Parent XML element', inject: 'MAIN_ELEMENT' }),
  rowName: text('xml_repeat_element', { label: 'Row XML element', inject: 'REPEAT_ELEMENT' }),
  file: group(
    'file',
    {
      ...injectable(
        { ...without(outputNameSettings, 'addsPartition'), name: unlessToServlet(outputNameSettings.name) },
        {
          name: 'FILENAME',
          extension: 'EXTENSION',
          addsCopyNumber: 'INC_STEPNR_IN_FILENAME',
          addsDate: 'INC_DATE_IN_FILENAME',
          addsTime: 'INC_TIME_IN_FILENAME',
          usesTimeMask: 'SPEFICY_FORMAT',
          timeMask: 'DATE_FORMAT',
        },
      ),
      waitsForRow: flag('do_not_open_newfile_init', {
        label: 'Do not create file at start',
        inject: 'DO_NOT_CREATE_FILE_AT_STARTUP',
      }),
      omitsNulls: flag('omit_null_values', { label: 'Omit null values from XML output', inject: 'OMIT_NULL_VALUES' }),
      addsToResult: flag('add_to_result_filenames', { label: 'Add filenames to result', inject: 'ADD_TO_RESULT' }),
      isZipped: flag('zipped', { label: 'Zipped', inject: 'ZIPPED' }),
      splitEvery: integer('splitevery', { label: 'Split every ... rows', default: 0, inject: 'SPLIT_EVERY' }),
      servlet: servletSetting('servlet_output'),
    },
    { label: 'File' },
  ),
  fields: list(
    'fields/field',
    writtenField(
      {
        kind: choice('content_type', ['Element', 'Attribute'], {
          label: 'Content type',
          otherwise: 'Element',
          inject: 'OUTPUT_CONTENT_TYPE',
        }),
      },
      {
        name: 'OUTPUT_FIELDNAME',
        element: 'OUTPUT_ELEMENTNAME',
        currency: 'OUTPUT_CURRENCY',
        decimal: 'OUTPUT_DECIMAL',
        grouping: 'OUTPUT_GROUP',
        nullText: 'OUTPUT_NULL',
      },
    ),
    {
      label: 'Fields',
      about: 'If the list is empty, all fields are written.',
      getFields: { from: 'input', ...formatTags },
    },
  ),
};

const rowWriter = (
  { rowName, fields, file }: SettingsOf<typeof settings>,
  input: Layout,
): ReturnType<typeof xmlRowWriter> =>
  input.materializing((layout) => xmlRowWriter({ rowName, fields, omitsNulls: file.omitsNulls }, layout));

export default defineStep({
  type: 'XMLOutput',
  name: 'XML output',
  kind: 'sink',
  summary: 'Writes rows to XML files, with one element for each row.',
  differences: ['A name that XML does not allow is an error.'],
  settings: leading(settings, ['file']),
  flow: ({ fields }) => readsListedOrAll(fields),
  effects: ({ file }) => [writesOutput(file.isZipped ? { ...file, extension: 'zip' } : file, file.splitEvery > 0)],
  check({ settings }) {
    xmlName(settings.rootName);
  },
  async start({ settings: { file, encoding, namespace, rootName }, step }) {
    let current: { sink: Sink; encode: (xml: Uint8Array) => Uint8Array } | undefined;
    let split = 0;

    async function openFile(): Promise<Sink> {
      const stem =
        outputName({ ...file, extension: '' }, step) +
        (file.splitEvery > 0 ? `_${String(++split).padStart(5, '0')}` : '');
      const name = file.extension ? `${stem}.${file.extension}` : stem;
      const target = step.files.resolve(file.isZipped ? `${stem}.zip` : name);
      const output = await step.files.openOutput(target, { signal: step.run.undoing, hold: heldUntilEnd(step) });
      if (file.addsToResult) step.addResultFile(target);
      return file.isZipped ? zipSink(output, basename(name)) : output;
    }

    async function open(): Promise<NonNullable<typeof current>> {
      const start = `<${xmlName(rootName)}${namespace && attribute('xmlns', namespace)}>`;
      const encode = xmlEncoder(encoding, hexReference);
      current = { sink: await (file.servlet ? openServlet(step, file.servlet) : openFile()), encode };
      await current.sink.write(encode(Buffer.from(`<?xml version='1.0' encoding='${encoding}'?>\n${start}\n`)));
      return current;
    }

    async function write(xml: Uint8Array): Promise<void> {
      const { sink, encode } = current ?? (await open());
      await sink.write(encode(xml));
    }

    async function close(): Promise<void> {
      if (current) await write(Buffer.from(`</${rootName}>\n`));
      await current?.sink.commit();
      current = undefined;
    }

    step.onClose((outcome) => (outcome === 'failed' ? current?.sink.discard() : close()));
    if (!file.waitsForRow) await open();
    return { write, close };
  },
  keepsLazy: true,
  layout: ({ settings, input }) =>
    settings.fields.reduce(
      (layout, { name, length, precision }) =>
        layout.has(name) ? layout.change(name, (each) => ({ ...each, length, precision })) : layout,
      input,
    ),
  encoder({ settings, input, step }) {
    const writeRow = rowWriter(settings, input);
    const out = new ByteWriter();
    return (rows): Uint8Array => {
      for (const row of rows) writeRow(row, out);
      step.counters.output += rows.length;
      return out.take();
    };
  },
  create({ settings, input, started, step }) {
    const { splitEvery } = settings.file;
    if (splitEvery <= 0) return { write: started.write };
    const writeRow = rowWriter(settings, input);
    const out = new ByteWriter();
    return {
      async batch(rows) {
        for (const row of rows) {
          if (step.counters.output && step.counters.output % splitEvery === 0) {
            await started.write(out.take());
            await started.close();
          }
          writeRow(row, out);
          step.counters.output++;
          step.put(row);
        }
        await started.write(out.take());
      },
    };
  },
});

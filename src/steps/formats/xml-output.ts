import { basename } from 'node:path';
import { defineStep } from '../../engine/define-step.js';
import { choice, flag, group, integer, list, refused, text } from '../../engine/settings.js';
import { resolvePath } from '../../files/paths.js';
import { fileSink, zipSink, type Sink } from '../../files/sink.js';
import { attribute, escapeTextSparingly, xmlEncoder, xmlName } from '../../files/xml/markup.js';
import { isNull } from '../../values/convert.js';
import type { Field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { injectable } from '../shared/field-settings.js';
import { outputName, outputNameSettings } from '../shared/output-name.js';
import { writtenField } from './shared/xml/written-fields.js';

type PartWriter = (row: Row) => string;

function elementWriter(name: string, field: Field, index: number, omitsNull: boolean): PartWriter {
  const format = formatter(field);
  const [start, end, empty] = [`<${xmlName(name)}>`, `</${name}>`, `<${name} />`];
  return (row) => {
    if (omitsNull && isNull(row[index])) return '';
    const value = format(row[index]);
    return value === null ? empty : start + escapeTextSparingly(value) + end;
  };
}

function attributeWriter(name: string, field: Field, index: number): PartWriter {
  const format = formatter(field);
  const ifNull =
    field.type === 'String' && platform.isOn('KETTLE_COMPATIBILITY_XML_OUTPUT_NULL_VALUES')
      ? attribute(name, 'null')
      : '';
  xmlName(name);
  return (row) => {
    const value = format(row[index]);
    return value === null ? ifNull : attribute(name, value);
  };
}

export default defineStep({
  type: 'XMLOutput',
  summary: 'Writes rows to XML files, an element for each.',
  differences: ['A name that XML does not allow is an error.'],
  settings: {
    encoding: text('encoding', { default: 'UTF-8', inject: 'ENCODING' }),
    namespace: text('name_space', { inject: 'NAMESPACE' }),
    rootName: text('xml_main_element', { inject: 'MAIN_ELEMENT' }),
    rowName: text('xml_repeat_element', { inject: 'REPEAT_ELEMENT' }),
    file: group('file', {
      ...injectable(outputNameSettings, {
        name: 'FILENAME',
        extension: 'EXTENSION',
        addsCopyNumber: 'INC_STEPNR_IN_FILENAME',
        addsDate: 'INC_DATE_IN_FILENAME',
        addsTime: 'INC_TIME_IN_FILENAME',
        usesTimeMask: 'SPEFICY_FORMAT',
        timeMask: 'DATE_FORMAT',
      }),
      waitsForRow: flag('do_not_open_newfile_init', { inject: 'DO_NOT_CREATE_FILE_AT_STARTUP' }),
      omitsNulls: flag('omit_null_values', { inject: 'OMIT_NULL_VALUES' }),
      addsToResult: flag('add_to_result_filenames', { inject: 'ADD_TO_RESULT' }),
      isZipped: flag('zipped', { inject: 'ZIPPED' }),
      splitEvery: integer('splitevery', { default: 0, inject: 'SPLIT_EVERY' }),
      servlet: refused('servlet_output', 'output to a servlet'),
    }),
    fields: list(
      'fields/field',
      writtenField(
        {
          kind: choice('content_type', ['Element', 'Attribute'], {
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
    ),
  },
  writes: () => true,
  async start({ settings: { file, encoding, namespace, rootName }, step }) {
    let current: { sink: Sink; encode: (xml: string) => Uint8Array } | undefined;
    let split = 0;
    async function open(): Promise<NonNullable<typeof current>> {
      const stem =
        outputName({ ...file, extension: '' }, step) +
        (file.splitEvery > 0 ? `_${String(++split).padStart(5, '0')}` : '');
      const name = file.extension ? `${stem}.${file.extension}` : stem;
      const start = `<${xmlName(rootName)}${namespace && attribute('xmlns', namespace)}>`;
      const encode = xmlEncoder(encoding);
      const target = resolvePath(file.isZipped ? `${stem}.zip` : name);
      const output = await fileSink(target, step.run.undoing);
      if (file.addsToResult) step.addResultFile(target);
      current = { sink: file.isZipped ? await zipSink(output, basename(name)) : output, encode };
      await current.sink.write(encode(`<?xml version='1.0' encoding='${encoding}'?>\n${start}\n`));
      return current;
    }
    async function write(xml: string): Promise<void> {
      const { sink, encode } = current ?? (await open());
      await sink.write(encode(xml));
    }
    async function close(): Promise<void> {
      if (current) await write(`</${rootName}>\n`);
      await current?.sink.commit();
      current = undefined;
    }
    step.onClose((outcome) => (outcome === 'failed' ? current?.sink.discard() : close()));
    if (!file.waitsForRow) await open();
    return { write, close };
  },
  create({ settings: { fields, file, rowName }, input, started, step }) {
    const attributes: PartWriter[] = [];
    const elements: [gap: string, PartWriter][] = [];
    fields.forEach(({ name, element, kind, mask, length, precision, decimal, grouping, currency }, i) => {
      const column = input.find(name);
      const field = { ...column.field, mask, length, precision, decimal, grouping, currency };
      if (kind === 'Attribute') attributes.push(attributeWriter(element || name, field, column.index));
      else elements.push([i ? ' ' : '', elementWriter(element || name, field, column.index, file.omitsNulls)]);
    });
    if (!fields.length)
      input.fields.forEach((field, i) => elements.push([i ? ' ' : '', elementWriter(field.name, field, i, false)]));
    const [start, end] = [`<${xmlName(rowName)}`, `</${rowName}>\n`];
    return {
      async batch(rows) {
        let xml = '';
        for (const row of rows) {
          if (file.splitEvery > 0 && step.counters.output && step.counters.output % file.splitEvery === 0) {
            await started.write(xml);
            await started.close();
            xml = '';
          }
          xml += start;
          for (const write of attributes) xml += write(row);
          xml += '>';
          for (const [gap, write] of elements) xml += gap + write(row);
          xml += end;
          step.counters.output++;
          step.put(row);
        }
        await started.write(xml);
      },
    };
  },
});

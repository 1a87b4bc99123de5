import {
  defineStep,
  expanded,
  flag,
  integer,
  newField,
  onlyIf,
  path,
  readsFile,
  type SettingsOf,
} from '../../sdk/index.js';
import { declaredEncoding } from '../../document/xml.js';
import { textsOf } from '../../formats/texts.js';
import { eventNumbers, streamEvents, type XmlEvent } from '../../formats/xml/stream-events.js';
import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { field, type Field } from '../../values/field.js';
import { rowMaker } from '../../values/unroll.js';
import type { Row, Value } from '../../values/value.js';
import { documentField, withFileName } from '../shared/documents/documents.js';
import { addReadFile, filesNamedBy } from '../shared/input-files.js';

const settings = {
  isInField: flag('sourceFromInput', {
    label: 'Source is from a previous step',
    about: 'The source field holds the XML itself.',
  }),
  sourceField: documentField('sourceFieldName', 'Source field name'),
  file: path('filename', {
    label: 'Filename',
    about: 'The file to read. If a hop leads to the step, this may also be the input field that names the files.',
  }),
  addsToResult: flag('addResultFile', { label: 'Add filename to result' }),
  skipped: integer('nrRowsToSkip', { label: 'Skip (Elements/Attributes)', default: 0 }),
  limit: integer('rowLimit', { label: 'Limit (Elements/Attributes)', default: 0 }),
  textLength: integer('defaultStringLen', { label: 'Default String Length (Elements/Attributes)', default: 1024 }),
  encoding: expanded('encoding', { label: 'Encoding' }),
  keepsPrefixes: flag('enableNamespaces', {
    label: 'Add Namespace information',
    about: 'Keeps the prefixes of names, and gives a row for each namespace declaration.',
  }),
  trims: flag('enableTrim', { label: 'Trim strings' }),
  fileNameField: onlyIf(
    flag('includeFilenameField', { label: 'Include filename in output' }),
    newField('filenameField', { label: 'Fieldname', expands: true }),
  ),
  rowNumberField: onlyIf(
    flag('includeRowNumberField', { label: 'Row number in output' }),
    newField('rowNumberField', { label: 'Fieldname', expands: true }),
  ),
  kindNumberField: onlyIf(
    flag('includeDataTypeNumericField', { label: 'XML data type (numeric) in output' }),
    newField('dataTypeNumericField', { label: 'Fieldname', expands: true }),
  ),
  kindField: onlyIf(
    flag('includeDataTypeDescriptionField', { label: 'XML data type (description) in output' }),
    newField('dataTypeDescriptionField', { label: 'Fieldname', expands: true }),
  ),
  lineField: onlyIf(
    flag('includeXmlLocationLineField', { label: 'XML location line in output' }),
    newField('xmlLocationLineField', { label: 'Fieldname', expands: true }),
  ),
  columnField: onlyIf(
    flag('includeXmlLocationColumnField', { label: 'XML location column in output' }),
    newField('xmlLocationColumnField', { label: 'Fieldname', expands: true }),
  ),
  addsId: flag('includeXmlElementIDField', { label: 'XML element ID in output' }),
  addsParentId: flag('includeXmlParentElementIDField', { label: 'XML parent element ID in output' }),
  addsLevel: flag('includeXmlElementLevelField', { label: 'XML element level in output' }),
  addsPath: flag('includeXmlPathField', { label: 'XML path in output' }),
  addsParentPath: flag('includeXmlParentPathField', { label: 'XML parent path in output' }),
  addsName: flag('includeXmlDataNameField', { label: 'XML data name in output' }),
  addsValue: flag('includeXmlDataValueField', { label: 'XML data value in output' }),
};

type Reader = (event: XmlEvent) => Value;

/** The document that is being read. */
interface Source {
  rowNumber: number;
  fileName: string | null;
}

/** The output fields, each with its reader. Kettle gives the last seven fixed names, whatever its dialog says. */
function columnsOf(chosen: SettingsOf<typeof settings>, source?: Source): [Field, Reader][] {
  function column(name: string | false | undefined, length: number | 'count', read: Reader): [Field, Reader][] {
    if (!name) return [];
    const added = length === 'count' ? field(name, 'Integer', { length: 10 }) : field(name, 'String', { length });
    return [[added, read]];
  }

  return [
    ...column(chosen.fileNameField, 256, () => source?.fileName ?? null),
    ...column(chosen.rowNumberField, 'count', () => source?.rowNumber ?? null),
    ...column(chosen.kindNumberField, 'count', ({ kind }) => eventNumbers[kind]),
    ...column(chosen.kindField, 25, ({ kind }) => kind),
    ...column(chosen.lineField, 'count', ({ line }) => line),
    ...column(chosen.columnField, 'count', (event) => event.column),
    ...column(chosen.addsId && 'xml_element_id', 'count', ({ element }) => element.id),
    ...column(chosen.addsParentId && 'xml_parent_element_id', 'count', ({ element }) => element.parent?.id ?? null),
    ...column(chosen.addsLevel && 'xml_element_level', 'count', ({ element }) => element.level),
    ...column(chosen.addsPath && 'xml_path', 1024, ({ element }) => element.path),
    ...column(chosen.addsParentPath && 'xml_parent_path', 1024, ({ element }) => element.parent?.path ?? null),
    ...column(chosen.addsName && 'xml_data_name', chosen.textLength, ({ name }) => name),
    ...column(chosen.addsValue && 'xml_data_value', chosen.textLength, ({ value }) => value),
  ];
}

export default defineStep({
  type: 'XMLInputStream',
  name: 'XML input stream (StAX)',
  kind: 'source',
  summary: 'Reads XML of any size, and gives a row for each element, attribute and text.',
  differences: [
    'A long text comes in one row, and is never split over several.',
    'A document that uses an external entity is an error.',
  ],
  settings,
  flow({ isInField, file }) {
    if (isInField) return {};
    // Without a name, the first field names the file.
    return { reads: file ? [file] : 'all' };
  },
  effects({ isInField, file }) {
    if (isInField) return [];
    // A bare word is far more likely to name an input field than a file.
    return [readsFile(/[./\\]/.test(file) ? file : undefined)];
  },
  layout: ({ settings, input }) => input.add(...columnsOf(settings).map(([each]) => each)),
  create({ settings, input, step }) {
    const source: Source = { rowNumber: 0, fileName: null };
    const rowOf = rowMaker(columnsOf(settings, source).map(([, read]) => read));
    const last = settings.limit > 0 ? settings.limit : Infinity;

    async function* sources(): AsyncGenerator<{ row: Row; name?: string; file?: InputFile; text?: string }> {
      if (settings.isInField) {
        for await (const rows of step.input)
          for (const row of rows) yield { row, text: input.find(settings.sourceField).readerAs('String')(row) ?? '' };
      } else if (input.has(settings.file) || !settings.file) yield* filesNamedBy(step, settings.file || input.names[0]);
      else {
        const file = await step.files.find(settings.file);
        if (!step.input.isConnected) yield { row: [], name: settings.file, file };
        for await (const rows of step.input) for (const row of rows) yield { row, name: settings.file, file };
      }
    }

    return {
      async run() {
        for await (const { row, name = null, file, text = '' } of sources()) {
          const seenBefore = step.counters.input;
          source.rowNumber = 0;
          source.fileName = name;
          if (file && settings.addsToResult) addReadFile(step, file);
          try {
            for await (const events of streamEvents(
              file ? textsOf(readChunks(file), settings.encoding || declaredEncoding) : [text],
              settings,
            )) {
              for (const event of events) {
                step.counters.input = seenBefore + event.seen;
                if (!settings.addsValue && (event.kind === 'CHARACTERS' || event.kind === 'CDATA')) continue;
                if (++source.rowNumber > settings.skipped)
                  step.put(row.length ? row.concat(rowOf(event)) : rowOf(event));
                if (source.rowNumber >= last) return;
              }
              if (step.isFull) await step.flush();
            }
          } catch (error) {
            throw withFileName(file, error);
          }
        }
      },
    };
  },
});

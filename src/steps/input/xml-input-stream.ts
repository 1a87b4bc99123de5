import { defineStep, expanded, flag, integer, path, readsFile, type SettingsOf } from '../../sdk/index.js';
import { inputFile, readChunks, type InputFile } from '../../io/input-file.js';
import { declaredEncoding } from '../../document/xml.js';
import { field, type Field } from '../../values/field.js';
import { rowMaker } from '../../values/unroll.js';
import type { Row, Value } from '../../values/value.js';
import { addReadFile, filesNamedBy } from '../shared/input-files.js';
import { optionalField } from '../shared/text/file-source.js';
import { documentField, faultIn } from '../shared/documents/documents.js';
import { textsOf } from '../../formats/texts.js';
import { eventNumbers, streamEvents, type XmlEvent } from '../../formats/xml/stream-events.js';

const settings = {
  isInField: flag('sourceFromInput'),
  sourceField: documentField('sourceFieldName'),
  file: path('filename', { about: 'A file; or, where rows come in, the field that names one.' }),
  addsToResult: flag('addResultFile'),
  skipped: integer('nrRowsToSkip', { default: 0 }),
  limit: integer('rowLimit', { default: 0 }),
  textLength: integer('defaultStringLen', { default: 1024 }),
  encoding: expanded('encoding'),
  keepsPrefixes: flag('enableNamespaces'),
  trims: flag('enableTrim'),
  fileNameField: optionalField('includeFilenameField', 'filenameField'),
  rowNumberField: optionalField('includeRowNumberField', 'rowNumberField'),
  kindNumberField: optionalField('includeDataTypeNumericField', 'dataTypeNumericField'),
  kindField: optionalField('includeDataTypeDescriptionField', 'dataTypeDescriptionField'),
  lineField: optionalField('includeXmlLocationLineField', 'xmlLocationLineField'),
  columnField: optionalField('includeXmlLocationColumnField', 'xmlLocationColumnField'),
  addsId: flag('includeXmlElementIDField'),
  addsParentId: flag('includeXmlParentElementIDField'),
  addsLevel: flag('includeXmlElementLevelField'),
  addsPath: flag('includeXmlPathField'),
  addsParentPath: flag('includeXmlParentPathField'),
  addsName: flag('includeXmlDataNameField'),
  addsValue: flag('includeXmlDataValueField'),
};

type Reader = (event: XmlEvent) => Value;

/** The document in hand. */
interface Source {
  rowNumber: number;
  fileName: string | null;
}

/** Kettle gives the last seven fixed names, whatever its dialog says. */
function columnsOf(chosen: SettingsOf<typeof settings>, source?: Source): [Field, Reader][] {
  const column = (name: string | false | undefined, length: number | 'count', read: Reader): [Field, Reader][] =>
    !name
      ? []
      : [[length === 'count' ? field(name, 'Integer', { length: 10 }) : field(name, 'String', { length }), read]];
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
  summary: 'Streams XML of any size as a row for each element, attribute and text.',
  differences: ['A long text comes whole, in one row.', 'A document that uses an external entity is an error.'],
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
  pureUpTo: 'create',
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
        const file = await inputFile(settings.file);
        if (!step.input.isConnected) yield { row: [], name: settings.file, file };
        for await (const rows of step.input) for (const row of rows) yield { row, name: settings.file, file };
      }
    }

    return {
      async run() {
        for await (const { row, name = null, file, text = '' } of sources()) {
          const metBefore = step.counters.input;
          [source.rowNumber, source.fileName] = [0, name];
          if (file && settings.addsToResult) addReadFile(step, file);
          try {
            for await (const events of streamEvents(
              file ? textsOf(readChunks(file), settings.encoding || declaredEncoding) : [text],
              settings,
            )) {
              for (const event of events) {
                step.counters.input = metBefore + event.met;
                if (!settings.addsValue && (event.kind === 'CHARACTERS' || event.kind === 'CDATA')) continue;
                if (++source.rowNumber > settings.skipped)
                  step.put(row.length ? row.concat(rowOf(event)) : rowOf(event));
                if (source.rowNumber >= last) return;
              }
              if (step.isFull) await step.flush();
            }
          } catch (error) {
            throw faultIn(file, error);
          }
        }
      },
    };
  },
});

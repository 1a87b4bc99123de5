import {
  defineStep,
  expanded,
  flag,
  integer,
  newField,
  onlyIf,
  path,
  readsFile,
  type PureStep,
  type SendChunks,
  type SettingsOf,
} from '../../sdk/index.js';
import { declaredEncoding } from '../../document/xml.js';
import { partsOf, textsOf } from '../../formats/texts.js';
import { documentPieces, headOf } from '../../formats/xml/document-parts.js';
import { eventNumbers, EventReader, type XmlEvent } from '../../formats/xml/stream-events.js';
import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { tuning } from '../../io/tuning.js';
import { utf8Chunks } from '../../io/text/transcode.js';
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
  encoding: expanded('encoding', { label: 'Encoding', holds: 'encoding' }),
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

type Settings = SettingsOf<typeof settings>;
type Reader = (event: XmlEvent) => Value;

/** The document that is being read. */
interface Source {
  /** The input row that named or held it. */
  row: Row;
  rowNumber: number;
  fileName: string | null;
}

/** The output fields, each with its reader. Kettle gives the last seven fixed names, whatever its dialog says. */
function columnsOf(chosen: Settings, source?: Source): [Field, Reader][] {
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
    ...column(chosen.addsLevel && 'xml_element_level', 'count', ({ element }) => element.at.level),
    ...column(chosen.addsPath && 'xml_path', 1024, ({ element }) => element.at.path),
    ...column(chosen.addsParentPath && 'xml_parent_path', 1024, ({ element }) => element.parent?.at.path ?? null),
    ...column(chosen.addsName && 'xml_data_name', chosen.textLength, ({ name }) => name),
    ...column(chosen.addsValue && 'xml_data_value', chosen.textLength, ({ value }) => value),
  ];
}

/** Makes a step's rows of the events of one document after another. */
function eventRows(
  chosen: Settings,
  step: PureStep,
): { source: Source; reader: EventReader; isAtLimit: () => boolean } {
  const source: Source = { row: [], rowNumber: 0, fileName: null };
  const rowOf = rowMaker(columnsOf(chosen, source).map(([, read]) => read));
  const isAtLimit = (): boolean => chosen.limit > 0 && source.rowNumber >= chosen.limit;
  const reader = new EventReader(chosen, (event) => {
    if (isAtLimit()) return;
    step.counters.input += event.skipped + (event.kind === 'ATTRIBUTE' || event.kind === 'NAMESPACE' ? 0 : 1);
    if (!chosen.addsValue && (event.kind === 'CHARACTERS' || event.kind === 'CDATA')) return;
    if (++source.rowNumber > chosen.skipped)
      step.put(source.row.length ? source.row.concat(rowOf(event)) : rowOf(event));
  });
  return { source, reader, isAtLimit };
}

/** Whether each piece of a file can be read without the events before it. */
const hasIndependentPieces = ({ limit, skipped, rowNumberField, lineField, columnField }: Settings): boolean =>
  limit <= 0 && skipped <= 0 && !rowNumberField && !lineField && !columnField;

/** The `values` of a piece. */
type PieceValues = [
  head: string,
  openIds: string,
  lastId: number,
  lines: number,
  isLast: boolean,
  name: string | null,
  ...Row,
];

export default defineStep({
  type: 'XMLInputStream',
  name: 'XML input stream (StAX)',
  kind: 'source',
  traits: ['has a costly decoder'],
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
  decoder({ settings, step }) {
    const { source, reader } = eventRows(settings, step);
    return (bytes, { values }) => {
      const [head, openIds, lastId, linesBefore, isLast, fileName, ...row] = values as PieceValues;
      Object.assign(source, { row, fileName });
      if (head) reader.resume({ head, openIds: openIds.split(',').map(Number), lastId, linesBefore });
      else reader.begin();
      for (const text of partsOf(bytes)) reader.write(text);
      if (isLast) reader.end();
    };
  },
  create({ settings, input, step }) {
    const { source, reader, isAtLimit } = eventRows(settings, step);
    const encoding = settings.encoding || declaredEncoding;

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

    async function readInOrder(texts: AsyncIterable<string> | string[]): Promise<void> {
      reader.begin();
      for await (const text of texts) {
        reader.write(text);
        if (isAtLimit()) return;
        if (step.isFull) await step.flush();
      }
      reader.end();
    }

    async function sendPieces(file: InputFile, send: SendChunks): Promise<void> {
      for await (const { bytes, before, after, linesBefore } of documentPieces(
        utf8Chunks(readChunks(file), encoding),
        [],
      )) {
        const head = headOf(before).toString();
        const openIds = before.open.map(({ id }) => id).join();
        const values: PieceValues = [
          head,
          openIds,
          before.elements,
          linesBefore,
          !after,
          source.fileName,
          ...source.row,
        ];
        await send([bytes], undefined, { values });
      }
    }

    /** The limits on entities hold for a whole document, so one that may declare any is read in order. */
    async function mayBeCut(file: InputFile): Promise<boolean> {
      if (!hasIndependentPieces(settings) || file.size <= tuning.chunkBytes) return false;
      for await (const start of textsOf(readChunks(file), encoding))
        return /^(\s|<\?[^>]*\?>|<!--[^>]*-->)*<[^!?]/.test(start);
      return false;
    }

    return {
      async run() {
        for await (const { row, name = null, file, text = '' } of sources()) {
          Object.assign(source, { row, rowNumber: 0, fileName: name });
          if (file && settings.addsToResult) addReadFile(step, file);
          try {
            if (file && (await mayBeCut(file))) await step.sendingChunks(file.size, (send) => sendPieces(file, send));
            else await readInOrder(file ? textsOf(readChunks(file), encoding) : [text]);
          } catch (error) {
            throw withFileName(file, error);
          }
          if (isAtLimit()) return;
        }
      },
    };
  },
});

import {
  choice,
  defineStep,
  expanded,
  fieldName,
  flag,
  fromSettings,
  group,
  integer,
  list,
  newField,
  usedIf,
  type Setting,
} from '../../sdk/index.js';
import { textAt } from '../../document/xml.js';
import { memberCell } from '../../formats/json/member-cell.js';
import { quoted } from '../../formats/json/value.js';
import { ByteWriter } from '../../values/byte-writer.js';
import { field } from '../../values/field.js';
import { stringHash } from '../../values/hash.js';
import { nullRow, type Layout } from '../../values/layout.js';
import { lineWriter } from '../../values/line-writer.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { FileSeries } from '../shared/file-series.js';
import { outputName, outputNameSettings, writesOutput } from '../shared/output-name.js';
import { bucketsFor } from '../shared/rows/hash-map-order.js';
import { servletSetting, unlessToServlet } from '../shared/servlet.js';
import { without } from '../shared/with-labels.js';

const COMMA = 44;

/**
 * Compiles the writing of a row as one object, with its keys in the order of a Java HashMap, or as an object for each
 * field.
 */
function rowWriter(
  { fields, objectPerField }: { fields: { name: string; element: string }[]; objectPerField: boolean },
  input: Layout,
): (row: Row, out: ByteWriter) => void {
  const members = fields.map(({ name, element }) => [element, input.find(name)] as const);
  const unique = [...new Map(members)];
  const bucketOf = bucketsFor(unique.length);
  const ordered = objectPerField
    ? members
    : unique.sort(([a], [b]) => bucketOf(stringHash(a)) - bucketOf(stringHash(b)));
  const cells = ordered.map(([key, column], i) => memberCell(`${i ? '' : '{'}${quoted(key)}:`, column));
  return lineWriter(cells, objectPerField ? '},{' : ',', cells.length ? '}' : '{}');
}

const blockRowsSetting = integer('nrRowsInBloc', {
  label: 'Nr rows in a bloc',
  default: 0,
  about: 'The number of rows in each JSON document. With 0, all rows go into one.',
});

/**
 * Kettle numbers the files unless the setting is a literal 0 or less. So it also numbers them if it is empty or a
 * variable.
 */
const blockSize: Setting<{ rows: number; isNumbered: boolean }> = {
  ...blockRowsSetting,
  read: (node, scope) => ({
    rows: blockRowsSetting.read(node, scope),
    isNumbered: !/^(-\d+|\+?0+)$/.test(textAt(node, 'nrRowsInBloc')),
  }),
};

export default defineStep({
  type: 'JsonOutput',
  name: 'JSON output',
  kind: 'sink',
  traits: ['has lists replaced by injection'],
  summary: 'Writes rows as JSON documents, to a new field or to files.',
  settings: {
    operation: choice('operation_type', ['outputvalue', 'writetofile', 'both'], {
      label: 'Operation',
      otherwise: 'outputvalue',
      about: 'Whether the JSON goes to a new field, to files or to both.',
      choiceLabels: { outputvalue: 'Output value', writetofile: 'Write to file', both: 'Both' },
    }),
    outputField: usedIf(
      ({ operation }: { operation: string }) => operation !== 'writetofile',
      newField('outputValue', { label: 'Output Value', expands: true, about: 'The name of the new field.' }),
    ),
    blockName: expanded('jsonBloc', {
      label: 'Json bloc name',
      about: 'The key under which the list of rows is written.',
    }),
    blockSize,
    objectPerField: flag('compatibility_mode', {
      label: 'Compatibility mode',
      about: 'Writes one object for each field, not one for each row.',
    }),
    encoding: expanded('encoding', { label: 'Encoding', holds: 'encoding' }),
    addsToResult: flag('AddToResult', { label: 'Add File to result filenames' }),
    file: usedIf(
      ({ operation }: { operation: string }) => operation !== 'outputvalue',
      group(
        'file',
        {
          ...without(outputNameSettings, 'usesTimeMask', 'timeMask'),
          name: unlessToServlet(outputNameSettings.name),
          append: flag('append', { label: 'Append' }),
          createFolder: flag('create_parent_folder', { label: 'Create Parent folder' }),
          waitsForRow: flag('DoNotOpenNewFileInit', { label: 'Do not open create at start' }),
          servlet: servletSetting('servlet_output'),
        },
        { label: 'Output File' },
      ),
    ),
    fields: list(
      'fields/field',
      { name: fieldName('name', { label: 'Fieldname' }), element: expanded('element', { label: 'Element name' }) },
      { label: 'Fields', getFields: { from: 'input', name: ['name', 'element'] } },
    ),
  },
  flow: fromSettings,
  keepsLazy: true,
  effects: ({ operation, file, blockSize }) =>
    operation === 'outputvalue' ? [] : [writesOutput(file, blockSize.isNumbered)],
  verify({ operation, outputField }) {
    if (operation !== 'writetofile' && !outputField) throw new Error('The output field has no name.');
  },
  async start({ settings: { operation, file, blockSize, encoding, addsToResult }, step }) {
    const isNumbered = blockSize.isNumbered && !platform.isOn('KETTLE_JSON_OUTPUT_FORCE_SAME_OUTPUT_FILE');
    let split = 0;
    const files = new FileSeries(step, {
      encoding,
      servlet: file.servlet,
      append: file.append,
      createFolder: file.createFolder,
      nextName: () => outputName(file, step, isNumbered ? split++ : undefined),
      onOpen: (path) => addsToResult && step.addResultFile(path),
    });
    if (operation !== 'outputvalue' && !file.waitsForRow) await files.startFile();
    return files;
  },
  layout: ({ settings, input }) =>
    settings.operation === 'writetofile' ? input : input.add(field(settings.outputField, 'String')),
  /** It writes a comma before every row. The writer removes the first one. */
  encoder({ settings, input, step }) {
    const writeRow = input.materializing((layout) => rowWriter(settings, layout));
    const out = new ByteWriter();
    return (rows): Uint8Array => {
      for (const row of rows) {
        out.byte(COMMA);
        writeRow(row, out);
      }
      step.counters.output += rows.length;
      return out.take();
    };
  },
  create({ settings, input, started: files, step }) {
    const { operation, blockName } = settings;
    const blockRows = settings.blockSize.rows;
    const writeRow = input.materializing((layout) => rowWriter(settings, layout));
    const block = new ByteWriter();
    const opening = Buffer.from(`{${quoted(blockName)}:[`);
    let count = 0;

    function put(row: Row): void {
      step.counters.output++;
      step.put(row);
    }

    function endBlock(row: Row): Promise<void> | undefined {
      block.text(']}');
      const bytes = operation === 'outputvalue' ? undefined : Buffer.from(block.bytes.subarray(0, block.length));
      if (operation !== 'writetofile') put([...row, block.takeText()]);
      block.length = count = 0;
      return bytes && files.write(bytes).then(() => files.endFile());
    }

    const finish = (): Promise<void> | undefined => (count ? endBlock(nullRow(input.size)) : undefined);
    step.onClose((outcome) => outcome === 'aborted' && operation === 'writetofile' && finish());

    if (operation === 'writetofile' && blockRows <= 0)
      return {
        write: (items: Uint8Array) => files.write(count++ ? items : Buffer.concat([opening, items.subarray(1)])),
        end: finish,
      };
    return {
      async batch(rows) {
        for (step.rowIndex = 0; step.rowIndex < rows.length; step.rowIndex++) {
          const row = rows[step.rowIndex];
          if (count++) block.byte(COMMA);
          else block.append(opening);
          writeRow(row, block);
          const writing = count === blockRows && endBlock(row);
          if (writing) await writing;
          if (operation === 'writetofile') put(row);
        }
        step.rowIndex = -1;
        if (operation === 'writetofile' && block.length) await files.write(block.take());
      },
      end: finish,
    };
  },
});

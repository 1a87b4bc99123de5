import { defineStep } from '../../engine/define-step.js';
import { choice, expanded, fieldName, flag, group, integer, list, refused } from '../../engine/settings.js';
import { OutputFile } from '../../files/output-file.js';
import { resolvePath } from '../../files/paths.js';
import { fromUtf8 } from '../../files/transcode.js';
import type { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { field } from '../../values/field.js';
import { stringHash } from '../../values/hash.js';
import { nullRow, type Column } from '../../values/layout.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { bucketsFor } from '../rows/shared/hash-map-order.js';
import { outputName, outputNameSettings } from '../shared/output-name.js';
import { quoted } from './shared/json/value.js';

const BUFFERED_CHARACTERS = 1 << 16;

function valueWriter(column: Column): (row: Row) => string {
  const { index } = column;
  switch (column.field.type) {
    case 'Boolean':
    case 'Integer':
      return (row) => String(row[index]);
    case 'Number':
      return (row) => (Number.isFinite(row[index]) ? javaDoubleText(row[index] as number) : 'null');
    case 'BigNumber':
      return (row) => (row[index] as Decimal | null)?.toJavaString() ?? 'null';
  }
  const read = column.readerAs('String');
  return (row) => {
    const value = read(row);
    return value === null ? 'null' : quoted(value);
  };
}

/** Writes a row as one object, whose keys come in the order of a Java HashMap, or as an object for each field. */
function rowWriter(members: [string, Column][], objectPerField: boolean): (row: Row) => string {
  const unique = [...new Map(members)];
  const bucketOf = bucketsFor(unique.length);
  const ordered = objectPerField
    ? members
    : unique.sort(([a], [b]) => bucketOf(stringHash(a)) - bucketOf(stringHash(b)));
  const keys = ordered.map(([key], i) => `${!i ? '' : objectPerField ? '},{' : ','}${quoted(key)}:`);
  const writers = ordered.map(([, column]) => valueWriter(column));
  return (row) => {
    let text = '{';
    for (let i = 0; i < keys.length; i++) text += keys[i] + writers[i](row);
    return `${text}}`;
  };
}

export default defineStep({
  type: 'JsonOutput',
  summary: 'Writes blocks of rows as JSON, to a field or to files.',
  settings: {
    operation: choice('operation_type', ['outputvalue', 'writetofile', 'both'], { otherwise: 'outputvalue' }),
    outputField: expanded('outputValue'),
    blockName: expanded('jsonBloc'),
    blockRows: integer('nrRowsInBloc', { default: 0, about: 'The rows in a block; 0 puts all in one.' }),
    objectPerField: flag('compatibility_mode'),
    encoding: expanded('encoding'),
    addsToResult: flag('AddToResult'),
    file: group('file', {
      ...outputNameSettings,
      append: flag('append'),
      createFolder: flag('create_parent_folder'),
      waitsForRow: flag('DoNotOpenNewFileInit'),
      servlet: refused('servlet_output', 'output to a servlet'),
    }),
    fields: list('fields/field', { name: fieldName('name'), element: expanded('element') }),
  },
  writes: ({ operation }) => operation !== 'outputvalue',
  start({ settings: { operation, outputField, file, blockRows, encoding, addsToResult }, step }) {
    if (operation !== 'writetofile' && !outputField) throw new Error('The output field has no name.');
    const isNumbered = blockRows > 0 && !platform.isOn('KETTLE_JSON_OUTPUT_FORCE_SAME_OUTPUT_FILE');
    let current: { output: OutputFile; encode: (bytes: Uint8Array) => Uint8Array } | undefined;
    let split = 0;
    function open(): NonNullable<typeof current> {
      const output = new OutputFile(resolvePath(outputName(file, step, isNumbered ? split++ : undefined)), file);
      if (addsToResult) step.addResultFile(output.path);
      return { output, encode: fromUtf8(encoding, output.startsEmpty) };
    }
    if (operation !== 'outputvalue' && !file.waitsForRow) current = open();
    step.onClose((outcome) => (outcome === 'failed' ? current?.output.discard() : current?.output.commit()));
    return (text: string, endsFile: boolean): void => {
      current ??= open();
      current.output.write(current.encode(Buffer.from(text)));
      if (!endsFile) return;
      current.output.commit();
      current = undefined;
    };
  },
  layout: ({ settings, input }) =>
    settings.operation === 'writetofile' ? input : input.add(field(settings.outputField, 'String')),
  create({ settings: { operation, fields, objectPerField, blockName, blockRows }, input, started: write, step }) {
    const textOf = rowWriter(
      fields.map(({ name, element }) => [element, input.find(name)]),
      objectPerField,
    );
    let block = '';
    let count = 0;
    function endBlock(row: Row): void {
      block += ']}';
      if (operation !== 'outputvalue') write(block, true);
      if (operation !== 'writetofile') put([...row, block]);
      [block, count] = ['', 0];
    }
    function put(row: Row): void {
      step.counters.output++;
      step.put(row);
    }
    const finish = (): void => void (count && endBlock(nullRow(input.size)));
    step.onClose((outcome) => outcome === 'aborted' && operation === 'writetofile' && finish());
    return {
      row(row) {
        block += (count++ ? ',' : `{${quoted(blockName)}:[`) + textOf(row);
        if (count === blockRows) endBlock(row);
        if (operation !== 'writetofile') return;
        put(row);
        if (block.length < BUFFERED_CHARACTERS) return;
        write(block, false);
        block = '';
      },
      end: finish,
    };
  },
});

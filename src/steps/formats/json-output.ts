import { defineStep } from '../../engine/define-step.js';
import { choice, expanded, fieldName, flag, group, integer, list, refused } from '../../engine/settings.js';
import { OutputFile } from '../../files/output-file.js';
import { resolvePath } from '../../files/paths.js';
import { fromUtf8 } from '../../files/transcode.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { field } from '../../values/field.js';
import { valueWriter, type ValueWriter } from '../../values/format.js';
import { stringHash } from '../../values/hash.js';
import { nullRow, type Column, type Layout } from '../../values/layout.js';
import { lineWriter, type Cell } from '../../values/line-writer.js';
import { platform } from '../../values/platform.js';
import type { Row, ValueType } from '../../values/value.js';
import { bucketsFor } from '../rows/shared/hash-map-order.js';
import { outputName, outputNameSettings } from '../shared/output-name.js';
import { isInCents } from './shared/cents.js';
import { escapeJson, quoted } from './shared/json/value.js';
import { markedCell, textCell } from './shared/marked-cells.js';

const BUFFERED_BYTES = 1 << 16;
const COMMA = 44;

const writeCents = valueWriter(field('', 'Number', { mask: '0.0#', decimal: '.' }));

const literalWriters: Partial<Record<ValueType, ValueWriter>> = {
  Boolean: (value, out) => out.text(value ? 'true' : 'false'),
  Integer: valueWriter(field('', 'Integer', { mask: '0' })),
  Number: (value, out) =>
    isInCents(value as number)
      ? writeCents(value, out)
      : out.text(Number.isFinite(value) ? javaDoubleText(value as number) : 'null'),
  BigNumber: (value, out) => out.text((value as Decimal).toJavaString()),
};

function memberCell(key: string, { index, field }: Column): Cell {
  const [write, ifNull] = [literalWriters[field.type], `${key}null`];
  return write
    ? markedCell(index, write, { before: key, after: '', ifNull })
    : textCell(index, field, escapeJson, { before: `${key}"`, after: '"', ifNull });
}

/** Writes a row as one object, whose keys come in the order of a Java HashMap, or as an object for each field. */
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
    return (bytes: Uint8Array, endsFile: boolean): void => {
      current ??= open();
      current.output.write(current.encode(bytes));
      if (!endsFile) return;
      current.output.commit();
      current = undefined;
    };
  },
  layout: ({ settings, input }) =>
    settings.operation === 'writetofile' ? input : input.add(field(settings.outputField, 'String')),
  /** Each row comes after a comma. */
  encoder({ settings, input, step }) {
    const [writeRow, out] = [rowWriter(settings, input), new ByteWriter()];
    return (rows): Uint8Array => {
      for (const row of rows) {
        out.byte(COMMA);
        writeRow(row, out);
      }
      step.counters.output += rows.length;
      return out.take();
    };
  },
  create({ settings, input, started: write, step }) {
    const { operation, blockName, blockRows } = settings;
    const [writeRow, block] = [rowWriter(settings, input), new ByteWriter()];
    const opening = Buffer.from(`{${quoted(blockName)}:[`);
    let count = 0;
    function endBlock(row: Row): void {
      block.text(']}');
      if (operation !== 'outputvalue') write(block.bytes.subarray(0, block.length), true);
      if (operation !== 'writetofile') put([...row, block.takeText()]);
      block.length = count = 0;
    }
    function put(row: Row): void {
      step.counters.output++;
      step.put(row);
    }
    const finish = (): void => void (count && endBlock(nullRow(input.size)));
    step.onClose((outcome) => outcome === 'aborted' && operation === 'writetofile' && finish());
    if (operation === 'writetofile' && blockRows <= 0)
      return {
        write: (items: Uint8Array) => write(count++ ? items : Buffer.concat([opening, items.subarray(1)]), false),
        end: finish,
      };
    return {
      row(row) {
        if (count++) block.byte(COMMA);
        else block.append(opening);
        writeRow(row, block);
        if (count === blockRows) endBlock(row);
        if (operation !== 'writetofile') return;
        put(row);
        if (block.length >= BUFFERED_BYTES) write(block.take(), false);
      },
      end: finish,
    };
  },
});

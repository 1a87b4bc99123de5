import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { CompoundFile } from '../src/formats/excel/compound-file.js';
import { id, record, recordBytes, substreamAt, type BiffRecord } from '../src/formats/excel/xls/xls-records.js';
import { partsOf } from '../src/formats/excel/zip-parts.js';
import { wholeBytes } from '../src/io/file-system/input-file.js';
import { grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { zipOf } from './support/text.js';
import { readSheets } from './support/workbooks.js';

const sheetsOf = (bytes: Uint8Array) => readSheets(`${scratch({ in: Buffer.from(bytes) })}/in`);
const leapDay = { wall: Date.UTC(2024, 1, 29, 12) };

// SheetJS wrote these files.
describe.each(['sheetjs.xlsb', 'sheetjs-excel95.xls'])('the workbook %s', (name) => {
  it('gives each kind of cell', async () => {
    expect(await sheetsOf(readFileSync(`fixtures/workbooks/${name}`))).toEqual({
      First: [
        ['bolt', 1.5, -7, 0.1 + 0.2],
        [true, null, leapDay, leapDay],
      ],
      Second: [['b']],
    });
  });
});

it.each([
  ['cut short', (bytes: Buffer) => bytes.subarray(0, -1), 'xl/worksheets/sheet2.bin is cut short'],
  ['missing', () => undefined, 'the sheet "Second" is missing'],
])('refuses an .xlsb file with a sheet that is %s', async (_, damage, message) => {
  const entries: Record<string, Buffer> = {};
  for (const [name, chunks] of await partsOf('fixtures/workbooks/sheetjs.xlsb')) {
    const bytes = await wholeBytes(chunks(), '');
    const kept = name.endsWith('sheet2.bin') ? damage(bytes) : bytes;
    if (kept) entries[name] = kept;
  }
  await expect(sheetsOf(await zipOf(entries))).rejects.toThrow(message);
});

describe('the records of an .xls file', () => {
  const hex = (text: string): Buffer => Buffer.from(text.replaceAll(' ', ''), 'hex');

  /** Makes a workbook with one sheet, S. */
  function workbookOf(globals: BiffRecord[], cells: BiffRecord[], version = 0x600): Uint8Array {
    const entry = record(id.BOUNDSHEET, 0, 0, 0, hex(version === 0x600 ? '01 00 53' : '01 53'));
    const head = [record(id.BOF, version, 5), ...globals, entry, record(id.EOF)];
    entry.data.writeUInt32LE(recordBytes(head).length);
    const file = new CompoundFile();
    file.setStream('Workbook', recordBytes([...head, record(id.BOF, version, 0x10), ...cells, record(id.EOF)]));
    return file.toBytes();
  }
  const rowsOf = async (...records: Parameters<typeof workbookOf>) => (await sheetsOf(workbookOf(...records))).S;

  it('hold shared strings that change their width in the next record, or have runs and a phonetic guide', async () => {
    const strings = [
      record(id.SST, 3, 0, 9, 0, hex('0300 00 61 62')),
      record(id.CONTINUE, hex('01 2d4e'), hex('0100 0c 0100 02000000 63 00000000')),
      record(id.CONTINUE, hex('ffff'), hex('0100 00')),
      record(id.CONTINUE, hex('00 e9')),
    ];
    const cells = [0, 1, 2].map((i) => record(id.LABELSST, 0, i, 0, i, 0));
    expect(await rowsOf(strings, cells)).toEqual([['ab中', 'c', 'é']]);
  });

  it('hold the four kinds of RK number', async () => {
    const numbers = ['0000f83f', '0100f83f', 'e6ffffff', 'e7ffffff'].map((bits) => hex(`0000 ${bits}`));
    expect(await rowsOf([], [record(id.MULRK, 0, 0, ...numbers, 3)])).toEqual([[1.5, 0.015, -7, -0.07]]);
  });

  it('hold the saved results of formulas', async () => {
    const formula = (column: number, result: string) => record(id.FORMULA, 0, column, 0, hex(result), 0, 0, 0, 0);
    const cells = [
      formula(0, '000000000000ffff'),
      record(id.SHRFMLA),
      record(id.STRING, hex('0200 00 61')),
      record(id.CONTINUE, hex('00 62')),
      formula(1, '010001000000ffff'),
      formula(2, '020007000000ffff'),
      formula(3, '030000000000ffff'),
      formula(4, '000000000000f83f'),
    ];
    expect(await rowsOf([], cells)).toEqual([['ab', true, null, '', 1.5]]);
  });

  it('may count days from 1904', async () => {
    const globals = [record(id.DATEMODE, 1), record(id.XF, 0, 14)];
    expect(await rowsOf(globals, [record(id.RK, 0, 0, 0, 6, 0)])).toEqual([[{ wall: Date.UTC(1904, 0, 2) }]]);
  });

  it.each([
    [1251, 'c4e0', 'Да'],
    [932, '93fa', '日'],
    [10000, '8e80', 'éÄ'],
  ])('hold text in the code page %i in Excel 95', async (codePage, bytes, text) => {
    const label = record(id.LABEL, 0, 0, 0, 2, hex(bytes));
    expect(await rowsOf([record(id.CODEPAGE, codePage)], [label], 0x500)).toEqual([[text]]);
  });

  it('give no cells for an embedded chart', async () => {
    const chart = [record(id.BOF, 0x600, 0x20), record(id.RK, 0, 0, 0, 10, 0), record(id.EOF)];
    expect(await rowsOf([], [record(id.RK, 0, 0, 0, 6, 0), ...chart])).toEqual([[1]]);
  });

  it.each([
    ['it has no shared string 0', record(id.LABELSST, 0, 0, 0, 0, 0)],
    ['a record of type 0x203 is too short', record(id.NUMBER, 0, 0, 0, 0)],
    ['a run of cells has the wrong length', record(id.MULBLANK, 0, 0, 0, 5)],
    ['the sheet "S" is missing', record(id.BOF, 0x600, 0x20)],
  ])('are refused when %s', async (cause, damaged) => {
    await expect(rowsOf([], [damaged])).rejects.toThrow(`It is damaged, or not a workbook that can be read (${cause})`);
  });
});

describe('an .xls file that Microsoft Excel output writes', () => {
  async function recordsWritten(rows: string[][]): Promise<BiffRecord[]> {
    const name = `${scratch()}/out`;
    const writer = { name: 'out', type: 'ExcelOutput', file: { name, extention: 'xls' } };
    await run(ktr([grid('in', ['day:Date:yyyy-MM-dd'], rows), writer]));
    const stream = new CompoundFile(readFileSync(`${name}.xls`)).stream('Workbook');
    return substreamAt(stream as Buffer, 0);
  }

  it('uses each of its shared strings at least once, or POI cannot open it', async () => {
    const strings = (await recordsWritten([])).find((each) => each.id === id.SST)?.data;
    expect([strings?.readUInt32LE(0), strings?.readUInt32LE(4)]).toEqual([1, 1]);
  });

  it("gives a date the built-in format that follows the reader's locale", async () => {
    const styles = (await recordsWritten([['2024-01-31']])).filter((each) => each.id === id.XF);
    expect(styles.map(({ data }) => data.readUInt16LE(2))).toContain(22);
  });
});

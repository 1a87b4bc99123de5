import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { CompoundFile } from '../src/formats/excel/compound-file.js';
import { bofRecord, id, record, recordBytes, type BiffRecord } from '../src/formats/excel/xls/xls-records.js';
import { XlsWorkbook } from '../src/formats/excel/xls/xls-workbook.js';
import { movedFormula } from '../src/formats/excel/xlsx/xlsx-formulas.js';
import { partsOf } from '../src/formats/excel/zip-parts.js';
import { wholeBytes } from '../src/io/file-system/input-file.js';
import { grid, ktr, scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { run } from './support/run.js';
import { zipOf } from './support/text.js';
import { partText, readSheets } from './support/workbooks.js';

const hex = (text: string): Buffer => Buffer.from(text.replaceAll(' ', ''), 'hex');

/** Makes an .xls workbook with one sheet, Mär. `formats` has the id of each style's number format. */
function xlsOf(cells: BiffRecord[], formats = Array<number>(16).fill(0), damage = (stream: Buffer) => stream): Buffer {
  const entry = record(id.BOUNDSHEET, 0, 0, 0, hex('03 00 4de472'));
  const styles = formats.map((format) => record(id.XF, 0, format, Buffer.alloc(16)));
  const head = [bofRecord(5), ...styles, entry, record(id.EOF)];
  entry.data.writeUInt32LE(recordBytes(head).length);
  const file = new CompoundFile();
  file.setStream('Workbook', damage(recordBytes([...head, bofRecord(0x10), ...cells, record(id.EOF)])));
  return Buffer.from(file.toBytes());
}

/** Makes an .xlsx workbook with one sheet, Mär. Each row is given as the XML of its cells. */
async function xlsxOf(rows: string[], parts = {}): Promise<Buffer> {
  const entries: Record<string, Buffer | string> = {};
  for (const [name, chunks] of await partsOf('fixtures/workbooks/libreoffice.xlsx'))
    entries[name] = await wholeBytes(chunks(), '');
  const data = rows.map((cells, i) => `<row r="${i + 1}">${cells}</row>`).join('');
  entries['xl/worksheets/sheet1.xml'] = `<worksheet><sheetData>${data}</sheetData></worksheet>`;
  return zipOf({ ...entries, ...parts });
}

async function fill(extention: string, template: Buffer, fields: string[], rows: unknown[][], settings = {}) {
  const folder = scratch({ [`template.${extention}`]: template });
  const writer = {
    name: 'out',
    type: 'TypeExitExcelWriterStep',
    file: { name: '${DIR}/out', extention, sheetname: 'Mär', if_sheet_exists: 'reuse' },
    template: { enabled: true, filename: `\${DIR}/template.${extention}` },
    ...settings,
  };
  const { ok, log } = await run(ktr([grid('in', fields, rows), writer]), { folder });
  return { ok, log, file: `${folder}/out.${extention}` };
}

describe('overwriting formulas in .xls', () => {
  /** A cell that uses the formula of A1. */
  const cell = (row: number, column: number, token = '01') =>
    record(id.FORMULA, row, column, 15, Buffer.alloc(8), 8, 0, 0, 5, hex(token), 0, 0);
  const tokens = hex('0500 4c 0000 02c0');
  const block = (definition: BiffRecord, token?: string) =>
    xlsOf([cell(0, 0, token), definition, cell(0, 1, token), cell(1, 0, token), cell(1, 1, token)]);
  const shared = block(record(id.SHRFMLA, 0, 1, hex('00 01 00 04'), tokens));
  const array = block(record(id.ARRAY, 0, 1, hex('00 01'), 0, 0, 0, tokens));
  const table = block(record(id.TABLE, 0, 1, hex('00 01'), 0, 5, 5, 0, 0), '02');

  /** Lists each formula with the cell that it points to, and each definition with its data. */
  function formulasIn(file: string): string[] {
    return new XlsWorkbook(readFileSync(file)).sheets[0].records.flatMap(({ id: recordId, data }) => {
      const place = (at: number) => 'AB'[data.readUInt16LE(at + 2)] + String(data.readUInt16LE(at) + 1);
      if (recordId === id.FORMULA) return `${place(0)}>${place(23)}`;
      return [id.SHRFMLA, id.ARRAY, id.TABLE].includes(recordId) ? data.toString('hex') : [];
    });
  }

  it.each([
    [[['x']], ['B1>B1', '000001000001000305004c000002c0', 'A2>B1', 'B2>B1']],
    [[['x', 'y']], ['A2>A2', '010001000001000205004c000002c0', 'B2>A2']],
    [
      [['x'], ['y']],
      ['B1>B1', '000001000101000205004c000002c0', 'B2>B1'],
    ],
  ])('moves a shared formula to the first cell that %j leaves', async (rows, expected) => {
    const { file } = await fill('xls', shared, ['a', 'b'].slice(0, rows[0].length), rows);
    expect(formulasIn(file)).toEqual(expected);
    expect((await readSheets(file))['Mär'][0][0]).toBe('x');
  });

  it.each([
    ['a', 'é'.repeat(5000), 'é'.repeat(5000)],
    ['a:Number', '2.5', 2.5],
    ['a:Boolean', 'Y', true],
    ['a:Number', '', 0],
  ])('changes only the saved result in a part of an array formula or a data table (%s)', async (field, text, value) => {
    for (const template of [array, table]) {
      const { file } = await fill('xls', template, [field], [[text], [text]]);
      expect(formulasIn(file)).toEqual(formulasIn(`${scratch({ template })}/template`));
      expect((await readSheets(file))['Mär']).toEqual(Array(2).fill([value, 0]));
    }
  });

  it('removes a formula whose cells are all overwritten', async () => {
    for (const template of [shared, array, table])
      expect(formulasIn((await fill('xls', template, ['a', 'b'], Array(2).fill(['x', 'y']))).file)).toEqual([]);
  });
});

describe('overwriting formulas in .xlsx', () => {
  const follower = '<c><f t="shared" si="0"/><v>0</v></c>';
  const shared = [`<c><f t="shared" ref="A1:B2" si="0">C1+$C1+C$1</f><v>0</v></c>${follower}`, follower + follower];
  const array = ['<c cm="1"><f t="array" ref="A1:A2">C1:C2</f><v>0</v></c>', '<c><v>0</v></c>'];
  const sheetOf = ({ file }: { file: string }) => partText(file, 'xl/worksheets/sheet1.xml');
  const formulasIn = (xml: string) => xml.match(/<f[ >][^<]*/g) ?? [];

  it('gives the other cells of a shared formula their own formulas', async () => {
    const xml = await sheetOf(await fill('xlsx', await xlsxOf(shared), ['a'], [['x']]));
    expect(formulasIn(xml)).toEqual(['<f>D1+$C1+D$1', '<f>C2+$C2+C$1', '<f>D2+$C2+D$1']);
  });

  it('leaves a formula shared if its first cell stays', async () => {
    const xml = await sheetOf(await fill('xlsx', await xlsxOf(shared), ['a'], [['x']], { startingCell: 'A2' }));
    expect(xml.match(/t="shared"/g)).toHaveLength(3);
  });

  it('keeps the references of a shared formula when rows are pushed between its cells', async () => {
    const template = await xlsxOf(['<c><f t="shared" ref="A1:A2" si="0">B2</f></c>', follower]);
    const xml = await sheetOf(
      await fill('xlsx', template, ['a'], [['x']], { startingCell: 'A2', rowWritingMethod: 'push' }),
    );
    expect(formulasIn(xml)).toEqual(['<f>B3', '<f>B4']);
  });

  it('changes only the saved result in a part of an array formula', async () => {
    const result = await fill('xlsx', await xlsxOf(array), ['a'], [['x<']]);
    expect(await sheetOf(result)).toMatch(/<c cm="1"[^>]* t="str"><f t="array" ref="A1:A2">C1:C2<\/f><v>x&lt;<\/v>/);
    expect((await readSheets(result.file))['Mär']).toEqual([['x<'], [0]]);
  });

  it('removes an array formula whose cells are all overwritten', async () => {
    expect(formulasIn(await sheetOf(await fill('xlsx', await xlsxOf(array), ['a'], [['x'], ['y']])))).toEqual([]);
  });

  it('refuses to put a formula into a part of an array formula', async () => {
    const settings = { startingCell: 'A2', fields: { field: { name: 'a', formula: true } } };
    const { log } = await fill('xlsx', await xlsxOf(array), ['a'], [['1+1']], settings);
    expect(log).toContain('The cell A2 is part of an array formula');
  });

  it.each([
    ['SUM(A1:B2,$A$1,A:$B,1:$2)', 'SUM(B3:C4,$A$1,B:$B,3:$2)'],
    ['LOG10(A1)&amp;&quot;A1&quot;&amp;1E5', 'LOG10(B3)&amp;"A1"&amp;1E5'],
    ["'A1 b'!A1+Q1!A1+[1]S!A1", "'A1 b'!B3+Q1!B3+[1]S!B3"],
    ['T[[#This Row],[Q1]]+ZZZ1+my.A1+A1_b', 'T[[#This Row],[Q1]]+ZZZ1+my.A1+A1_b'],
    ['XFD1048576', 'A2'],
  ])('moves only the relative references in %s', (formula, expected) => {
    expect(movedFormula(formula, 2, 1)).toBe(expected);
  });
});

describe('the built-in East Asian date formats', () => {
  const formats = [14, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58];

  it.each([
    ['xls', 'JXL'],
    ['xls', 'POI'],
    ['xlsx', 'POI'],
    ['xlsx', 'SAX_POI'],
  ])('give numbers in .%s with %s', async (extension, spreadsheet_type) => {
    const styles = `<styleSheet><cellXfs>${formats.map((each) => `<xf numFmtId="${each}"/>`).join('')}</cellXfs></styleSheet>`;
    const records = formats.map((_, i) => record(id.RK, i, 0, i, (100 << 2) | 2, 0));
    const rows = formats.map((_, i) => `<c s="${i}"><v>100</v></c>`);
    const bytes = extension === 'xls' ? xlsOf(records, formats) : await xlsxOf(rows, { 'xl/styles.xml': styles });
    const input = { type: 'ExcelInput', spreadsheet_type, file: { name: '${DIR}/in' }, fields: fieldsOf(['v:Number']) };
    const [date, ...others] = await readWith(input, scratch({ in: bytes }));
    expect(date).not.toEqual([100]);
    expect(others).toEqual(Array(19).fill([100]));
  });
});

describe('a damaged .xls template', () => {
  const withStream = (damage: (stream: Buffer) => Buffer) => xlsOf([], undefined, damage);

  /** Breaks a link in the container's tree of streams. The file can then be read, but not saved. */
  function withBrokenLink(): Buffer {
    const bytes = readFileSync('fixtures/workbooks/libreoffice.xls');
    const link = bytes.lastIndexOf('Root Entry', undefined, 'utf16le') + 76;
    return bytes.fill(255, link, link + 4);
  }

  it.each([
    ['its list of contents cannot be read', xlsOf([]).subarray(0, 600)],
    ['its list of contents cannot be read', withBrokenLink()],
    ['its records are cut short', withStream((stream) => stream.subarray(0, -2))],
    ['the start of the workbook or of a sheet is missing', withStream((stream) => stream.fill(0, 0, 2))],
    ['it has no sheets', withStream(() => recordBytes([bofRecord(5), record(id.EOF)]))],
    ['it has no styles', xlsOf([], [])],
    ['a record of type 0x7d is too short', xlsOf([record(id.COLINFO, 0)])],
    ['a record of type 0x203 is too short', xlsOf([record(id.NUMBER, 0)])],
  ])('is named when %s', async (reason, template) => {
    const { ok, log } = await fill('xls', template, ['a'], [['x']]);
    expect(ok).toBe(false);
    expect(log).toMatch(new RegExp(`template\\.xls.*It is damaged: ${reason}`));
  });
});

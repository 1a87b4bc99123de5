import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { isDateFormat } from '../src/formats/excel/dates.js';
import { scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { zipOf } from './support/text.js';

const read = (bytes: Buffer, fields: string[], settings = {}) =>
  readWith(
    { type: 'ExcelInput', spreadsheet_type: 'POI', file: { name: '${DIR}/in' }, fields: fieldsOf(fields), ...settings },
    scratch({ in: bytes }),
  );

// Apache POI encrypted the first three, and xlsx-populate the last.
describe.each([
  ['xor.xls', 'sesame'],
  ['rc4.xls', ''],
  ['standard.xlsx', ''],
  ['agile.xlsx', 'sesame'],
])('the encrypted workbook %s', (name, password) => {
  const bytes = readFileSync(new URL(`../fixtures/workbooks/encrypted-${name}`, import.meta.url));

  it(`is read with ${password ? 'its' : "Excel's built-in"} password`, async () => {
    const rows = Array.from({ length: 60 }, (_, i) => [`bölt ${i}`, i + 0.5]);
    expect(await read(bytes, ['name', 'price:Number'], { password })).toEqual(rows);
  });

  it.runIf(password)('is refused without it', async () => {
    expect(await read(bytes, ['name'])).toContain('It is encrypted, and the step has no password');
  });
});

describe('an .xlsx file that another tool wrote', () => {
  const relation = (id: string, type: string, target: string): string =>
    `<Relationships><Relationship Id="${id}" Type="x/${type}" Target="${target}"/></Relationships>`;
  const workbookOf = (rows: string): Promise<Buffer> =>
    zipOf({
      '_rels/.rels': relation('a', 'officeDocument', '/XL/Workbook.xml'),
      'xl/workbook.xml': '<workbook><sheets><sheet name="S" r:id="s"/></sheets></workbook>',
      'xl/_rels/workbook.xml.rels': relation('s', 'worksheet', 'worksheets\\my%20sheet.xml'),
      'xl/SharedStrings.xml': '<sst><si><t>shared</t></si></sst>',
      'xl/styles.xml': '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
      'xl/worksheets/My Sheet.xml': `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
    });

  it.each([
    ['<c t="s"><v> 0 </v></c>', 'String', 'shared'],
    ['<c r="$A$1" t="inlineStr"><f>B1</f><v>bolt</v></c>', 'String', 'bolt'],
    ['<c><v>n/a</v></c>', 'String', 'n/a'],
    ['<c><v> </v></c><c><v>1</v></c>', 'Number', null],
    ['<c t="b"><v>TRUE</v></c>', 'Boolean', true],
    ['<c t="d"><v>08:15:30.25</v></c>', 'Date', '1899-12-31T08:15:30.250Z'],
    ['<c t="d"><v>2024-02-29T08:15:30+02:00</v></c>', 'Date', '2024-02-29T08:15:30.000Z'],
    ['<c s="1"><v>0.25</v></c>', 'Date', '1899-12-31T06:00:00.000Z'],
    ['<c s="1"><v>60.5</v></c>', 'Date', '1900-03-01T12:00:00.000Z'],
    ['<c s="1"><v>-2</v></c>', 'Number', -2],
    ['<c><v>9007199254740993</v></c>', 'Integer', '9007199254740993'],
    ['<c><v>9007199254740993</v></c>', 'String', '9007199254740993'],
  ])('gives %s as a %s', async (cell, type, expected) => {
    expect(await read(await workbookOf(`<row>${cell}</row>`), [`v:${type}`])).toEqual([[expected]]);
  });

  it.each([
    ['<row><c><v>1E+19</v></c></row>', 'too large for an Integer'],
    ['<row r="2"><c><v>1</v></c></row><row r="1"><c><v>2</v></c></row>', 'row 1 of the sheet "S" is out of order'],
  ])('fails on %s', async (rows, message) => {
    expect(await read(await workbookOf(rows), ['v:Integer'])).toContain(message);
  });
});

it('tells a date format from a number with a unit', () => {
  const formats = ['mm:ss.00', '[h]:mm;@', 'dd "de" mmmm', '#,##0.00 USD', '0 m', 'Standard'];
  expect(formats.map((format) => isDateFormat(164, format))).toEqual([true, true, true, false, false, false]);
});

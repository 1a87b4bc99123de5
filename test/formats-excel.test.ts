import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { partsOf } from '../src/formats/excel/zip-parts.js';
import { xlsxReader } from '../src/formats/excel/xlsx/xlsx-reader.js';
import { grid, ktr, scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { soup } from './support/fuzz.js';
import { run } from './support/run.js';
import { zipOf } from './support/text.js';
import { cellMarkup, csvLines, hiddenSheets, readSheets } from './support/workbooks.js';

const fixture = (extension) => readFileSync(new URL(`../fixtures/workbooks/libreoffice.${extension}`, import.meta.url));
const read = (folder, name, fields, settings = {}) =>
  readWith({ type: 'ExcelInput', file: { name: `\${DIR}/${name}` }, fields: fieldsOf(fields), ...settings }, folder);

describe.each(['xlsx', 'xls', 'ods'])('a .%s workbook that LibreOffice saved', (extension) => {
  const name = `in.${extension}`;
  const settings = { header: true, sheets: { sheet: { name: 'Mär' } } };

  it('gives each kind of cell', async () => {
    const fields = ['text', 'gap', 'n:Number', 'day:Date', 'ok:Boolean', 'sum:Integer', 'coded:Date:yyyyMMdd'];
    expect(await read(scratch({ [name]: fixture(extension) }), name, fields, settings)).toEqual([
      ['é 中文', null, 1.5, '2024-02-29T13:14:15.000Z', true, '3', '2024-02-29T00:00:00.000Z'],
      ['=1+1', 'b', -2, '1969-12-31T00:00:00.000Z', false, '-4', null],
    ]);
  });

  it('is read whatever its name and the step say that it is', async () => {
    const folder = scratch({ 'in.csv': fixture(extension) });
    for (const spreadsheet_type of ['JXL', 'SAX_POI', 'ODS'])
      expect(await read(folder, 'in.csv', ['text'], { ...settings, spreadsheet_type })).toEqual([['é 中文'], ['=1+1']]);
  });

  it("matches a sheet's name in another case only with POI", async () => {
    const count = async (spreadsheet_type) => {
      const other = { spreadsheet_type, sheets: { sheet: { name: 'MÄR' } } };
      return (await read(scratch({ [name]: fixture(extension) }), name, ['text'], other)).length;
    };
    expect([await count('POI'), await count('JXL'), await count('SAX_POI')]).toEqual([3, 0, 0]);
  });

  it('judges a formula by its value under strict types', async () => {
    const strict = (type) =>
      read(scratch({ [name]: fixture(extension) }), name, [`sum:${type}`], {
        header: true,
        strict_types: true,
        sheets: { sheet: { name: 'Mär', startcol: 5 } },
      });
    expect(await strict('Number')).toEqual([[3], [-4]]);
    expect(await strict('Boolean')).toContain('cell F2');
  });
});

it('reads 8-bit text in an .xls file as it is written', async () => {
  const bytes = Buffer.from(fixture('xls').toString('latin1').replace('\x04\0\0=1+1', '\x04\0\0café'), 'latin1');
  expect(await read(scratch({ in: bytes }), 'in', ['text'], { header: true })).toContainEqual(['café']);
});

async function write(folder, extention, fields, rows, { file = {}, ...settings }: Record<string, unknown> = {}) {
  const target = { name: '${DIR}/out', extention, sheetname: 'Data', if_file_exists: 'reuse', ...(file as object) };
  const { ok, log } = await run(
    ktr([grid('in', fields, rows), { name: 'out', type: 'TypeExitExcelWriterStep', file: target, ...settings }]),
    { folder },
  );
  return ok ? readSheets(`${folder}/out.${extention}`) : log;
}

describe.each(['xlsx', 'xls'])('writing .%s', (extension) => {
  it('writes a Timestamp as text, and a large Integer too, and cuts a long sheet name', async () => {
    const fields = ['t:Timestamp:yyyy-MM-dd HH:mm', 'large:Integer', 'round:BigNumber', 'small:Integer'];
    const row = ['2024-02-29 13:14', '9007199254740993', '1000000000000000000000', '7'];
    const book = await write(scratch(), extension, fields, [row], { file: { sheetname: 'x'.repeat(40) } });
    expect(book['x'.repeat(31)]).toEqual([[row[0], row[1], 1e21, 7]]);
  });

  it('writes a header without rows only if the fields are listed', async () => {
    const sheetOf = async (settings) => Object.values(await write(scratch(), extension, ['a'], [], settings))[0];
    expect((await sheetOf({ header: true })).flat()).toEqual([]);
    expect(await sheetOf({ header: true, fields: { field: { name: 'a' } } })).toEqual([['a']]);
  });

  it('writes typed cells, and keeps text as text', async () => {
    const folder = scratch();
    const fields = ['t', 'n:Number', 'd:Date:yyyy-MM-dd', 'b:Boolean'];
    const texts = ['=1+1', ' <&> _x0041_\r\n', '中😀'.repeat(6000)];
    const book = await write(
      folder,
      extension,
      fields,
      texts.map((text) => [text, 2.5, '1900-02-28', 'Y']),
    );
    expect(book.Data[0]).toEqual(['=1+1', 2.5, 59, true]);
    expect(await cellMarkup(`${folder}/out.${extension}`, 'Data!A1')).toEqual({});
    expect(await cellMarkup(`${folder}/out.${extension}`, 'Data!C1')).toEqual({});
    expect(await read(folder, `out.${extension}`, fields.with(2, 'd:Number'))).toEqual(
      texts.map((text) => [text, 2.5, 59, true]),
    );
  });

  it('appends, overwrites, pushes down, and adds and replaces sheets', async () => {
    const folder = scratch();
    const put = (rows, settings) => write(folder, extension, ['a', 'b'], rows, settings);
    await put([['1', '2']], { header: true });
    await put([['3', '4']], { header: true, appendLines: true, appendOmitHeader: true });
    await put([['x', 'y']], { startingCell: 'B2' });
    await put([['p', 'q']], { startingCell: 'A2', rowWritingMethod: 'push' });
    await put(
      [
        ['old', 'old'],
        ['old', 'old'],
      ],
      { file: { sheetname: 'More' } },
    );
    const book = await put([['m', 'n']], { file: { sheetname: 'More', if_sheet_exists: 'new' } });
    expect(csvLines(book.Data)).toEqual(['a,b,', 'p,q,', '1,x,y', '3,4,']);
    expect(csvLines(book.More)).toEqual(['m,n']);
  });

  it('fills a copy of a template sheet, whose formulas and formats stay', async () => {
    const folder = scratch({ template: fixture(extension) });
    const template = {
      enabled: true,
      filename: '${DIR}/template',
      sheet_enabled: true,
      sheetname: 'Mär',
      hidden: true,
    };
    const book = await write(folder, extension, ['n:Number'], [[7]], { template, startingCell: 'C2' });
    const file = `${folder}/out.${extension}`;
    expect(await hiddenSheets(file)).toEqual([true, false]);
    expect([book.Data[1][0], book.Data[1][2], book['Mär'][1][2]]).toEqual(['é 中文', 7, 1.5]);
    expect(await cellMarkup(file, 'Data!C2')).toEqual({ format: '0.000' });
    const { formula } = await cellMarkup(`${folder}/template`, 'Mär!F2');
    expect(formula).toBeDefined();
    expect(await cellMarkup(file, 'Data!F2')).toMatchObject({ formula });
  });
});

it('moves formulas with the rows that are pushed down in .xlsx, and will not break them in .xls', async () => {
  const settings = { file: { sheetname: 'Mär' }, startingCell: 'A3', rowWritingMethod: 'push' };
  const folder = scratch({ 'out.xlsx': fixture('xlsx'), 'out.xls': fixture('xls') });
  const push = (extension) => write(folder, extension, ['a'], [['new']], settings);
  expect((await push('xlsx'))['Mär'][2]).toEqual(['new']);
  expect(await cellMarkup(`${folder}/out.xlsx`, 'Mär!F2')).toMatchObject({ formula: 'C2*2' });
  expect(await cellMarkup(`${folder}/out.xlsx`, 'Mär!F4')).toMatchObject({ formula: 'C4*2' });
  expect(await push('xls')).toContain('has formulas');
});

it.each([
  ['a,b\n', 'It seems to be delimited text'],
  [Buffer.from('\uFEFFa\tb\n', 'utf16le'), 'It seems to be delimited text'],
  ['<meta charset="utf-8"><table border=1><tr><td>a</td></tr></table>', 'It is HTML'],
  ['\uFEFF<?xml version="1.0"?><Workbook/>', 'It is XML'],
])('says what a file is that is no workbook', async (content, cause) => {
  expect(await read(scratch({ 'in.xls': content }), 'in.xls', ['a'])).toContain(
    `is not an .xlsx, .xls or .ods workbook, whatever its name says. ${cause}`,
  );
});

it('reads the names, texts and times of an .ods file as they are written', async () => {
  const text = (content) => `<table:table-cell office:value-type="string">${content}</table:table-cell>`;
  const typed = (type, value) => `<table:table-cell office:value-type="${type}" office:${type}-value="${value}"/>`;
  const cells = [
    text(
      '<text:p><text:s text:c="2"/>a<text:span>b</text:span>c<text:tab/>_x0041_<text:s/></text:p><text:p>d</text:p>',
    ),
    text('<office:annotation><text:p>note</text:p></office:annotation><text:p>body</text:p>'),
    '<table:table-cell table:number-columns-repeated="2"><draw:custom-shape><text:p>drawn</text:p></draw:custom-shape></table:table-cell>',
    typed('date', '1850-06-01T13:14:15.678'),
    typed('time', 'PT13H14M15.5S'),
  ];
  const rows = [cells.join(''), '<table:table-cell/>'].map(
    (row, i) => `<table:table-row table:number-rows-repeated="${i ? 1e6 : 2}">${row}</table:table-row>`,
  );
  const folder = scratch({
    in: await zipOf({ 'content.xml': `<d><table:table table:name="P&amp;L">${rows.join('')}</table:table></d>` }),
  });
  const row = ['  abc\t_x0041_ \nd', 'body', null, null, '1850-06-01T13:14:15.678Z', '1899-12-30T13:14:15.500Z'];
  const settings = { noempty: false, sheets: { sheet: { name: 'P&L' } } };
  expect(await read(folder, 'in', [...'abcd', 'e:Date', 'f:Date'], settings)).toEqual([row, row]);
});

it('reads the same rows and strings of an .xlsx file with and without the fast path', async () => {
  const parts = await partsOf('fixtures/workbooks/libreoffice.xlsx');
  async function rowsOf(sheet, strings, size) {
    const chunked = (xml) => () => xml.match(new RegExp(`[^]{1,${size}}`, 'g')).map((each) => Buffer.from(each));
    parts.set('xl/worksheets/sheet1.xml', chunked(`<worksheet><sheetData>${sheet}</sheetData></worksheet>`));
    parts.set('xl/sharedStrings.xml', chunked(`<sst>${strings}</sst>`));
    const rows = [];
    for await (const some of (await xlsxReader(parts)).rows('Mär')) rows.push(...some);
    return rows;
  }
  const text = soup('a 中 &amp; _x0041_ \n \r\n', 3);
  const cell = fc.oneof(
    fc.constantFrom('/>', '><v>1.5</v></c>', ' s="2"><v>45000</v></c>', ' t="s"><v>1</v></c>', ' t="s"><v>2</v></c>'),
    fc.constantFrom(' t="b"><v>1</v></c>', ' t="e"><f t="shared"/><v>#N/A</v></c>', '><v></v></c>'),
    fc.constant('/><!-- </row><row r="9"><c r="A9"><v>1</v></c></row> -->'),
    text.map((each) => ` t="inlineStr"><is><t>${each}</t></is></c>`),
    text.map((each) => ` t="str"><f>A1&amp;1</f><v>${each}</v></c>`),
  );
  const property = fc.asyncProperty(
    fc.array(fc.array(cell, { maxLength: 3 })),
    fc.array(text, { minLength: 3 }),
    fc.integer({ min: 50, max: 500 }),
    async (rows, texts, size) => {
      const sheet = rows
        .map(
          (cells, y) =>
            `\n<row r="${2 * y + 1}" ht="1">${cells.map((end, x) => `<c r="${'ACD'[x]}1"${end}`).join('')}</row>`,
        )
        .join('');
      const strings = texts.map((each) => `<si><t>${each}</t></si>`).join('');
      const [slowSheet, slowStrings] = [sheet, strings].map((xml) => xml.replace(/<\/(row|si)>/g, '</$1 >'));
      expect(await rowsOf(sheet, strings, size)).toEqual(await rowsOf(slowSheet, slowStrings, size));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

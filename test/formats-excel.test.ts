import { readFileSync } from 'node:fs';
import * as library from '@e965/xlsx';
import { describe, expect, it } from 'vitest';
import { grid, ktr, scratch } from './support/files.js';
import { fieldsOf, readWith } from './support/formats.js';
import { run } from './support/run.js';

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

async function write(folder, extention, fields, rows, { file = {}, ...settings }: Record<string, unknown> = {}) {
  const target = { name: '${DIR}/out', extention, sheetname: 'Data', if_file_exists: 'reuse', ...(file as object) };
  const { ok, log } = await run(
    ktr([grid('in', fields, rows), { name: 'out', type: 'TypeExitExcelWriterStep', file: target, ...settings }]),
    { folder },
  );
  return ok ? library.read(readFileSync(`${folder}/out.${extention}`), { cellNF: true, sheetStubs: true }) : log;
}
const cellsOf = (book, sheet = 'Data') => library.utils.sheet_to_csv(book.Sheets[sheet]).split('\n');

describe.each(['xlsx', 'xls'])('writing .%s', (extension) => {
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
    expect(book.Sheets.Data.A1).toMatchObject({ t: 's', v: '=1+1' });
    expect(book.Sheets.Data.C1).toMatchObject({ v: 59, z: 'yyyy-MM-dd' });
    expect(await read(folder, `out.${extension}`, fields)).toEqual(
      texts.map((text) => [text, 2.5, '1900-02-28T00:00:00.000Z', true]),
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
    expect(cellsOf(book)).toEqual(['a,b,', 'p,q,', '1,x,y', '3,4,']);
    expect(cellsOf(book, 'More')).toEqual(['m,n']);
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
    expect(book.Workbook.Sheets.map(({ Hidden }) => Hidden)).toEqual([1, 0]);
    expect(book.Sheets.Data).toMatchObject({ A2: { v: 'é 中文' }, C2: { v: 7, z: '0.000' }, F2: { f: 'C2*2' } });
    expect(book.Sheets['Mär'].C2.v).toBe(1.5);
  });
});

it('moves formulas with the rows that are pushed down in .xlsx, and will not break them in .xls', async () => {
  const settings = { file: { sheetname: 'Mär' }, startingCell: 'A3', rowWritingMethod: 'push' };
  const push = (extension) =>
    write(scratch({ [`out.${extension}`]: fixture(extension) }), extension, ['a'], [['new']], settings);
  expect((await push('xlsx')).Sheets['Mär']).toMatchObject({ A3: { v: 'new' }, F2: { f: 'C2*2' }, F4: { f: 'C4*2' } });
  expect(await push('xls')).toContain('has formulas');
});

it('refuses a file that is no workbook', async () => {
  expect(await read(scratch({ 'in.xls': 'a,b\n' }), 'in.xls', ['a'])).toContain(
    'is not an .xlsx, .xls or .ods workbook',
  );
});
